"""The pytest plugin, used as a team would use it."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import BINARY, PATIENCE_SECONDS, PROJECT, after, loop, notebook_task, sql_task
from network import refusing_socket


def run_pytest(rowcall, *arguments, status=0, **variables):
    command = [sys.executable, "-B", "-m", "pytest", "-c", os.devnull, "-p", "no:cacheprovider", *arguments]
    command += ["--rootdir", rowcall.folder, "--basetemp", rowcall.folder / "temporary"]
    done = subprocess.run(
        command,
        cwd=rowcall.folder,
        env=rowcall.env | variables,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("name", "count"), [("markets", 4), ("streams", 2)])
def test_the_examples_tests_pass_and_leave_the_users_home_alone(rowcall, name, count):
    example, plugin = PROJECT / "examples" / name, str(BINARY.parent / "python")
    assert f"{count} passed" in run_pytest(rowcall, "-p", "pytest_rowcall", example, PYTHONPATH=plugin)
    assert not rowcall.home.exists()


USERS_TESTS = r"""
import datetime, decimal, pytest

def test_values_are_seeded_as_they_are(rowcall):
    text = "it's \\ {{x}} :y ${z}\r\n日本"
    row = {"n": 2**40, "a b": text, "d": datetime.date(2026, 1, 2), "m": decimal.Decimal("1.50"), "f": 0.1,
           "t": datetime.datetime(2026, 1, 2, 3, 4), "l": [1, 2], "s": {"x": True}}
    rowcall.create_table("shop.raw.t", [row, {"n": -1}])
    empty, full = rowcall.rows("shop.raw.t")
    assert empty == dict.fromkeys(row) | {"n": -1}
    assert full.pop("t").startswith("2026-01-02T03:04:00") and row.pop("t")
    assert full == row | {"d": "2026-01-02", "m": 1.5}

def test_a_job_gets_its_parameters_secrets_and_files(rowcall):
    rowcall.create_table("t", [{"n": 1}], columns="n INT, note STRING")
    rowcall.insert("t", [{"n": 2, "note": "x"}])
    rowcall.put_secret("shop", "key", "four")
    (rowcall.volume("main.raw.landing") / "day.txt").write_text("monday")
    run = rowcall.run("job", {"n": 7}, only=["count", "read"])
    assert (run.state, run.tasks["loop"]) == ("SUCCESS", "DISABLED")
    assert rowcall.output(run, "count").rows == [{"total": 10}]
    assert rowcall.output(run, "read").result == "monday 4"

def test_that_fails(rowcall):
    rowcall.run_iteration("job", "loop", 0)
"""


def test_the_installed_plugin_seeds_runs_and_explains_a_failure(rowcall):
    source = shutil.copytree(PROJECT / "python", rowcall.folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", rowcall.folder / "site", source], check=True)
    read = "dbutils.notebook.exit(f\"{open('/Volumes/main/raw/landing/day.txt').read()} {len(key)}\")"
    tasks = [
        sql_task("count", "SELECT sum(n) + int(:n) AS total FROM t"),
        notebook_task("read", rowcall.notebook("read.py", "key = dbutils.secrets.get('shop', 'key')\n" + read)),
        loop([1], sql_task("divide", "SELECT 1 DIV int(:n)", {"n": "{{input}}"}), depends_on=after("count")),
    ]
    rowcall.bundle({"job": {"tasks": tasks}})
    rowcall.write("tests/test_job.py", USERS_TESTS)
    printed = run_pytest(rowcall, "tests", status=1, PYTHONPATH=str(rowcall.folder / "site"), ROWCALL_BIN=str(BINARY))
    assert "1 failed, 2 passed" in printed and "DIVIDE_BY_ZERO" in printed, printed


def test_a_job_that_names_a_cluster_is_tested_on_the_embedded_warehouse(rowcall):
    task = sql_task("one", "SELECT 1")
    task["sql_task"]["warehouse_id"] = "big"
    rowcall.bundle({"job": {"tasks": [task]}})
    rowcall.write("test_job.py", "def test_it(rowcall): rowcall.run('job')")
    with refusing_socket() as closed:
        rowcall.write("rowcall.yml", {"warehouses": {"big": {"address": f"sc://127.0.0.1:{closed.getsockname()[1]}"}}})
        run_pytest(rowcall, "-p", "pytest_rowcall", "test_job.py", PYTHONPATH=str(BINARY.parent / "python"))
