"""What `validate` costs beside only reading the same YAML."""

from collections.abc import Iterator
from pathlib import Path

from bench.measure import BUILD, Cost, Home, measure, medians

TASK = """\
        - task_key: step_{n}
          depends_on: [{parent}]
          notebook_task:
            notebook_path: ../step.py
            base_parameters:
              catalog: ${{var.catalog}}
              run: "{{{{job.run_id}}}}"
"""


def _write_bundle(folder: Path, jobs: int) -> list[Path]:
    (folder / "resources").mkdir(parents=True)
    (folder / "step.py").write_text("# Databricks notebook source\nprint(dbutils.widgets.get('catalog'))\n")
    (folder / "databricks.yml").write_text(
        "bundle: {name: bench}\ninclude: [resources/*.yml]\nvariables: {catalog: {default: main}}\n"
    )
    tasks = "".join(TASK.format(n=n, parent=f"{{task_key: step_{n - 1}}}" if n else "") for n in range(20))
    for job in range(jobs):
        head = f"resources:\n  jobs:\n    job_{job}:\n      name: Job {job}\n      tasks:\n"
        (folder / "resources" / f"job_{job}.yml").write_text(head + tasks)
    return sorted(folder.rglob("*.yml"))


def _beside_floor(home: Home, jobs: int) -> list[Cost]:
    folder = home.folder / str(jobs)
    files = _write_bundle(folder, jobs)
    [floor] = (path for path in BUILD.rglob("yaml_floor") if path.is_file())
    return medians(lambda: home.time("validate", folder), lambda: measure([floor, *files], folder))


def validate(home: Home) -> Iterator[str]:
    ours, floor = _beside_floor(home, 200)
    yield f"200 jobs of 20 tasks: {ours.seconds:.3f} s, {ours.seconds / floor.seconds:.2f} times yaml-cpp alone"
    tenfold, _ = _beside_floor(home, 2000)
    yield f"2,000 jobs: {tenfold.seconds:.3f} s, {tenfold.seconds / ours.seconds:.1f} times as long"
