"""Saving a bundle in the home, and running it from there."""

import shutil

import pytest
from conftest import loop, notebook_task, sql_task, wait_until
from serving import JOBS

NIGHTLY = {"quartz_cron_expression": "0 0 0 1 1 ? 2100", "timezone_id": "Asia/Tokyo"}


@pytest.fixture
def project(rowcall):
    """Writes a bundle in `project` whose job `report` gives the word of a module beside its notebook."""

    def write(word, **other_jobs):
        rowcall.write("project/src/words.py", f"word = {word!r}")
        rowcall.notebook("project/src/report.py", "import words\ndbutils.notebook.exit(words.word)")
        jobs = {"report": {"name": "Report", "schedule": NIGHTLY, "tasks": [notebook_task("n", "src/report.py")]}}
        rowcall.write("project/databricks.yml", {"bundle": {"name": "p"}, "resources": {"jobs": jobs | other_jobs}})

    return write


def reported(rowcall, *flags, **options):
    run = rowcall.json("run", "report", *flags, **options)
    return rowcall.json("logs", run["run_id"], "n", *flags)["output"]["result"]


def test_a_deployed_job_needs_its_folder_no_more(rowcall, project):
    project("first")
    rowcall("deploy", "project")
    shutil.rmtree(rowcall.folder / "project")
    [job] = rowcall.json("jobs", "list")
    assert (job["name"], job["source"], job["next_fire_time"]) == ("Report", "DEPLOYMENT", 4102412400000)
    assert "2099-12-31 15:00:00" in rowcall("jobs", "list").stdout
    assert reported(rowcall) == "first"


def test_deploying_again_keeps_ids_and_history(rowcall, project):
    project("first", extra={"tasks": [sql_task("t", "SELECT 1")]})
    before = {job["key"]: job["job_id"] for job in rowcall.json("deploy", "project")["jobs"]}
    rowcall("run", "extra")
    project("second")
    assert reported(rowcall, cwd=rowcall.folder / "project") == "second"
    assert reported(rowcall) == "first"
    again = rowcall.json("deploy", "project")
    assert [job["job_id"] for job in again["jobs"] + again["removed"]] == [before["report"], before["extra"]]
    assert reported(rowcall) == "second"
    assert [run["job_id"] for run in rowcall.json("runs", "list")] == [before["report"]] * 3 + [before["extra"]]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"tasks": [sql_task("t", "SELECT 1", depends_on=[{"task_key": "nothing"}])]}, "'nothing'"),
        ({"tasks": [notebook_task("n", "ignored/n.py")]}, "would not be deployed"),
        ({"tasks": [sql_task("t", "SELECT 1")], "trigger": {"file_arrival": {"url": "s3://b/"}}}, "PAUSED"),
    ],
)
def test_a_deployment_that_fails_changes_nothing(rowcall, project, fault, said):
    project("first")
    rowcall("deploy", "project")
    project("second", faulty=fault)
    rowcall.notebook("project/ignored/n.py", "")
    rowcall.write("project/.gitignore", "ignored/")
    assert said in rowcall("deploy", "project", status=2).stderr
    assert [job["key"] for job in rowcall.json("jobs", "list")] == ["report"]
    assert reported(rowcall) == "first"
    assert len(list((rowcall.home / "deployments").iterdir())) == 1


def test_the_copy_follows_gitignore_and_sync(rowcall):
    for name in ["a.py", "a.log", "kept.log", "build/x.py", "src/build", "src/b.tmp", "data/big.csv", ".git/HEAD"]:
        rowcall.write(f"project/{name}", "")
    rowcall.write("project/.gitignore", "# Output\r\n*.log\r\n!kept.log\r\nbuild/\r\n/data\r\n")
    rowcall.write("project/src/.gitignore", "*.tmp")
    sync = {"include": ["data/*.csv"], "exclude": ["**/.gitignore"]}
    jobs = {"job": {"tasks": [sql_task("t", "SELECT 1")]}}
    rowcall.write("project/databricks.yml", {"bundle": {"name": "p"}, "sync": sync, "resources": {"jobs": jobs}})
    assert rowcall.json("deploy", "project")["files"] == 5
    [copy] = (rowcall.home / "deployments").iterdir()
    names = {str(path.relative_to(copy)) for path in copy.rglob("[!.]*") if path.is_file()}
    assert names == {"a.py", "kept.log", "src/build", "data/big.csv", "databricks.yml"}


def test_a_run_keeps_its_files_while_the_job_is_deployed_again(rowcall):
    nested = rowcall.gated_task()
    rowcall.write("gated.py", (rowcall.folder / "gated.py").read_text() + "import words; print(words.word)")
    rowcall.write("words.py", "word = 'first'")
    rowcall.bundle({"job": {"tasks": [loop(["a", "b"], nested)]}})
    [job] = rowcall.json("deploy")["jobs"]
    running = rowcall.start("run", job["job_id"])
    wait_until(lambda: rowcall.workers_of("a"))
    rowcall.write("words.py", "word = 'second'")
    rowcall("deploy")
    rowcall.open_gate()
    rowcall.finish(running)
    rowcall("repair", 1, "--iteration", 0)
    assert [each["output"]["stdout"] for each in rowcall.iterations(1)] == ["second\n", "first\n"]


def test_a_deployment_survives_a_restore_to_another_place(rowcall, project):
    project("first")
    rowcall("deploy", "project")
    rowcall.write("home/rowcall.yml", {"destinations": {}})
    rowcall("backup", "copy")
    for folder in ("home", "project"):
        shutil.rmtree(rowcall.folder / folder)
    rowcall("restore", "copy", "--home", "elsewhere")
    assert reported(rowcall, "--home", "elsewhere") == "first"
    assert (rowcall.folder / "elsewhere/rowcall.yml").exists()


def test_the_api_changes_a_deployed_job_and_it_keeps_its_files(server, rowcall, project):
    project("first")
    job_id = rowcall.json("deploy", "project")["jobs"][0]["job_id"]
    settings = server.get(f"{JOBS}/get", job_id=job_id)["settings"]
    assert str(rowcall.folder) not in str(settings)
    server.post(f"{JOBS}/reset", job_id=job_id, new_settings=settings | {"name": "Renamed"})
    server.post(f"{JOBS}/update", job_id=job_id, new_settings={"schedule": NIGHTLY | {"pause_status": "PAUSED"}})
    assert "next_fire_time" not in server.get(f"{JOBS}/get", job_id=job_id)
    run = server.run(job_id)
    assert (run.run_name, server.sdk().jobs.get_run_output(run.run_id).notebook_output.result) == ("Renamed", "first")
