"""Drives the built command from outside, each test in a home of its own."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("ROWCALL_BIN", PROJECT / "build" / "rowcall"))
# Only a guard against a hang; no test's result depends on speed.
PATIENCE_SECONDS = int(os.environ.get("ROWCALL_TEST_PATIENCE", 300))
# Values of ROWCALL_DISABLE. Every recorded answer must hold in each.
MODES = [
    "",
    "duckdb_optimiser",
    "constant_folding",
    "native_functions",
    "constant_queries",
    "plan_cache",
    "group_commit",
    "filter_pushdown",
    "snapshot_reuse",
    "all",
]
ENDLESS_SQL = "SELECT max(id % 7) FROM range(1000000000000000)"


def wait_until(condition):
    """Polls for something that another process brings about, and returns it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.01)
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def sql_task(key, text, parameters=None, **settings):
    action = {"warehouse_id": "default", "query": {"query_text": text}, "parameters": parameters or {}}
    return {"task_key": key, "sql_task": action, **settings}


def notebook_task(key, path, parameters=None, **settings):
    action = {"notebook_path": str(path), "base_parameters": parameters or {}}
    return {"task_key": key, "notebook_task": action, **settings}


def run_job_task(key, job, parameters=None, **settings):
    action = {"job_id": f"${{resources.jobs.{job}.id}}", "job_parameters": parameters or {}}
    return {"task_key": key, "run_job_task": action, **settings}


def after(*keys):
    return [{"task_key": key} for key in keys]


def loop(inputs, nested, concurrency=1, key="loop", **settings):
    inputs = inputs if isinstance(inputs, str) else json.dumps(inputs)
    action = {"inputs": inputs, "concurrency": concurrency, "task": nested}
    return {"task_key": key, "for_each_task": action, **settings}


def lookup_and_loop(query, nested, concurrency=1):
    """The main pattern: the task `lookup`, then `loop` over its rows."""
    rows = "{{tasks.lookup.output.rows}}"
    return [sql_task("lookup", query), loop(rows, nested, concurrency, depends_on=after("lookup"))]


def task_states(run):
    """Each task's latest result."""
    return {task["task_key"]: task["state"].get("result_state") for task in run["tasks"]}


def most_at_once(iterations):
    spans = [(iteration["start_time"], iteration["end_time"]) for iteration in iterations]
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


def settings_validator():
    """For rowcall.yml."""
    import jsonschema  # It takes a while to import.

    return jsonschema.Draft202012Validator(json.loads((PROJECT / "schemas/rowcall.schema.json").read_text()))


class Rowcall:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        # Nothing of the development environment: the command must work without it.
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "ROWCALL_HOME": str(self.home), "TZ": "UTC"}
        self.env["PIP_NO_INDEX"] = "1"  # No test may reach a registry.
        self.env["ROWCALL_DISABLE"] = os.environ.get("ROWCALL_DISABLE", "")
        self._started = []

    def write(self, name, content):
        """Writes text, bytes, or anything else as JSON, which is YAML too. Returns the name."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1, ensure_ascii=False)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def notebook(self, name, source):
        return self.write(name, "# Databricks notebook source\n" + source)

    def job(self, tasks, name="job", **settings):
        return self.write(f"{name}.json", {"name": name, "tasks": tasks, **settings})

    def bundle(self, jobs, loops=None):
        """Writes a bundle of `jobs` by key. `loops` is rowcall.yml's settings for the loops of the first."""
        self.write("databricks.yml", {"bundle": {"name": "test"}, "resources": {"jobs": jobs}})
        if loops:
            self.write("rowcall.yml", {"jobs": {next(iter(jobs)): {"loops": loops}}})

    def start(self, *args, cwd=None, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        process = subprocess.Popen(
            [BINARY, *map(str, args)], cwd=cwd or self.folder, env=self.env | (env or {}), encoding="utf-8", **options
        )
        self._started.append(process)
        return process

    def finish(self, process, status=0, input=None):
        out, err = process.communicate(input, timeout=PATIENCE_SECONDS)
        assert status in (None, process.returncode), f"exit status {process.returncode}\n{err}\n{out}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def kill(self, process):
        process.kill()
        self.finish(process, status=-signal.SIGKILL)

    def __call__(self, *args, status=0, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*args, **options), status, input)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def sql(self, text):
        return self.json("sql", text)

    def column(self, query):
        return [next(iter(row.values())) for row in self.sql(query)]

    def iterations(self, run, task="loop", *flags):
        """`run` is a run or its id."""
        printed = self("iterations", run["run_id"] if isinstance(run, dict) else run, task, "--json", *flags).stdout
        return [json.loads(line) for line in printed.split("\n") if line]

    def wait_for_states(self, run_id, states, task="loop"):
        def current():
            printed = self("iterations", run_id, task, "--json", status=None).stdout
            return [json.loads(line)["state"] for line in printed.splitlines()]

        wait_until(lambda: current() == states)

    def gated_task(self):
        """A nested notebook that notes its process id in `started/INPUT`, then waits for `open_gate`."""
        (self.folder / "started").mkdir(exist_ok=True)
        source = f"""import os, pathlib, time
folder, name = pathlib.Path({str(self.folder)!r}), dbutils.widgets.get("name")
with open(folder / "started" / name, "a") as note:
    print(os.getpid(), file=note)
while not any((folder / "gates" / gate).exists() for gate in (name, "all")):
    time.sleep(0.01)
"""
        return notebook_task("gated", self.notebook("gated.py", source), {"name": "{{input}}"})

    def open_gate(self, *inputs):
        for name in inputs or ["all"]:
            self.write(f"gates/{name}", "")

    def workers_of(self, name):
        """The process id of each start of a gated task's input."""
        note = self.folder / "started" / str(name)
        return [int(pid) for pid in note.read_text().split()] if note.exists() else []

    def close(self):
        for process in self._started:
            if process.returncode is None:
                process.kill()
                process.communicate()


@pytest.fixture
def rowcall(tmp_path):
    driver = Rowcall(tmp_path)
    yield driver
    driver.close()


@pytest.fixture
def server(rowcall):
    from serving import Server  # The SDK takes a while to import.

    running = Server(rowcall)
    yield running
    if running.process.returncode is None:
        running.stop()
