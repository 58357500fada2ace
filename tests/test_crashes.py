"""Real processes, killed with SIGKILL."""

import os
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from conftest import is_alive, lookup_and_loop, loop, most_at_once, run_job_task, sql_task, wait_until

KILLS = int(os.environ.get("ROWCALL_TEST_KILLS", 12))
TABLES = """
CREATE OR REPLACE TABLE workspace.default.first (n BIGINT);
CREATE OR REPLACE TABLE main.default.second (n BIGINT, seen BIGINT);
CREATE OR REPLACE TABLE workspace.default.total AS SELECT 0L AS n
"""
# A resumed attempt must get back its variable as it was, and its current catalog.
WRITES = """
DECLARE seen BIGINT;
SET VAR seen = (SELECT count(*) FROM first WHERE n = :n);
INSERT INTO first VALUES (CAST(:n AS BIGINT));
USE CATALOG main;
INSERT INTO second VALUES (CAST(:n AS BIGINT), seen);
UPDATE workspace.default.total SET n = n + 1
"""


def interrupted_attempts(rowcall):
    with closing(sqlite3.connect(f"file:{rowcall.home}/runs.sqlite?mode=ro", uri=True)) as store:
        return store.execute("SELECT count(*) FROM attempts WHERE end_time = 0 AND child_run_id IS NULL").fetchone()[0]


def test_kills_lose_and_double_no_row(rowcall):
    rows, dice, kills, resumed = 150, random.Random(0), 0, 0
    lookup = f"SELECT id FROM range({rows})"
    rowcall.bundle(
        {
            "direct": {"tasks": lookup_and_loop(lookup, sql_task("write", WRITES, {"n": "{{input.id}}"}), 3)},
            "parent": {"tasks": lookup_and_loop(lookup, run_job_task("call", "child", {"n": "{{input.id}}"}), 3)},
            "child": {
                "max_concurrent_runs": 2,
                "parameters": [{"name": "n", "default": "0"}],
                "tasks": [sql_task("write", WRITES)],
            },
        }
    )
    while kills < KILLS:
        rowcall.sql(TABLES)
        process = rowcall.start("run", dice.choice(["direct", "direct", "parent"]))
        run_id = wait_until(lambda process=process: process.stderr.readline().partition("Started run ")[2]).split()[0]
        # More kills than this could hit one attempt often enough to fail it.
        for _ in range(5):
            time.sleep(dice.uniform(0, 0.3))
            process.kill()
            kills += rowcall.finish(process, status=None).returncode == -signal.SIGKILL
            resumed += interrupted_attempts(rowcall)
            process = rowcall.start("resume")
        rowcall.finish(process)
        iterations = rowcall.iterations(run_id)
        assert [(it["state"], it["attempts"]) for it in iterations] == [("SUCCESS", 1)] * rows
        assert most_at_once(iterations) <= 3
        assert rowcall.column("SELECT n FROM first ORDER BY n") == list(range(rows))
        assert rowcall.sql("SELECT * FROM main.default.second ORDER BY n") == [{"n": n, "seen": 0} for n in range(rows)]
        assert rowcall.column("SELECT n FROM total") == [rows]
    print(f"\n{kills} kills, and {resumed} attempts of SQL tasks resumed")


@pytest.mark.parametrize(("rows", "body"), [(30_000, "SELECT :n AS n"), (3000, "INSERT INTO t VALUES (:n)")])
def test_kills_while_iterations_share_commits(rowcall, rows, body):
    rowcall.sql("CREATE TABLE t (n STRING)")
    tasks = lookup_and_loop(f"SELECT id FROM range({rows})", sql_task("body", body, {"n": "{{input.id}}"}), 8)
    process = rowcall.start("run", rowcall.job(tasks))

    def succeeded():
        with closing(sqlite3.connect(rowcall.home / "runs.sqlite")) as store:
            return store.execute("SELECT max(succeeded) FROM tasks").fetchone()[0] or 0

    wait_until(lambda: "Started run" in process.stderr.readline())
    for share in (0.15, 0.3, 0.45):
        wait_until(lambda share=share: succeeded() > rows * share)
        seen = succeeded()
        process.kill()
        rowcall.finish(process, status=None)
        assert succeeded() >= seen
        process = rowcall.start("resume")
    rowcall.finish(process)
    iterations = rowcall.iterations(1)
    assert [(it["index"], it["state"], it["attempts"]) for it in iterations] == [(n, "SUCCESS", 1) for n in range(rows)]
    assert rowcall.column("SELECT int(n) AS n FROM t ORDER BY n") == (list(range(rows)) if "INSERT" in body else [])


def test_done_stays_done_and_no_worker_outlives_its_owner(rowcall):
    job = rowcall.job([loop(["a", "b", "c", "d"], rowcall.gated_task(), concurrency=2)])
    rowcall.open_gate("a")
    process = rowcall.start("run", job)
    workers = wait_until(lambda: rowcall.workers_of("c") and rowcall.workers_of("b") and rowcall.workers_of("c"))
    rowcall.kill(process)
    wait_until(lambda: not any(map(is_alive, workers + rowcall.workers_of("b"))))

    listed = rowcall("runs", "list")
    assert "INTERRUPTED" in listed.stdout and "rowcall resume" in listed.stderr
    assert "rowcall resume" in rowcall("repair", 1, status=2).stderr
    rowcall.open_gate()
    assert [run["state"]["result_state"] for run in rowcall.json("resume")] == ["SUCCESS"]
    assert [len(rowcall.workers_of(name)) for name in "abcd"] == [1, 2, 2, 1]
    assert rowcall.json("resume") == []


def test_an_attempt_that_keeps_crashing_its_owner_is_given_up(rowcall):
    process = rowcall.start("run", rowcall.job([loop(["fatal", "fine"], rowcall.gated_task())]))
    rowcall.open_gate("fine")
    for starts in range(1, 7):
        wait_until(lambda starts=starts: len(rowcall.workers_of("fatal")) == starts)
        rowcall.kill(process)
        process = rowcall.start("resume")
    rowcall.finish(process, status=1)
    fatal, fine = rowcall.iterations(1)
    assert "interrupted 6 times" in fatal["error"]
    assert fine["state"] == "SUCCESS"


def test_an_interrupted_run_can_be_cancelled_and_then_repaired(rowcall):
    process = rowcall.start("run", rowcall.job([loop(["a", "b"], rowcall.gated_task())]))
    wait_until(lambda: rowcall.workers_of("a"))
    rowcall.kill(process)
    assert rowcall.json("runs", "cancel", 1)["state"]["result_state"] == "CANCELED"
    assert (len(rowcall.workers_of("a")), rowcall.workers_of("b")) == (1, [])
    rowcall.open_gate()
    rowcall("repair", 1)
