"""What becomes of a run between its interruption and its end."""

import signal
import sqlite3
from contextlib import closing

import interrupting
from conftest import loop, notebook_task, run_job_task, sql_task, task_states, wait_until
from openapi import checked
from serving import JOBS, Server

OVERWRITE = """if dbutils.widgets.get("day") == "Monday": crash()
spark.sql("CREATE OR REPLACE TABLE latest AS SELECT ? AS day", [dbutils.widgets.get("day")])"""


def interrupt(rowcall, *arguments):
    process = rowcall.start("run", *arguments)
    wait_until(lambda: interrupting.crashes(rowcall))
    rowcall.kill(process)


def daily_job(rowcall):
    task = notebook_task("work", interrupting.write(rowcall, "work.py", OVERWRITE))
    return {"parameters": [{"name": "day", "default": "Monday"}], "tasks": [task]}


def test_an_overtaken_run_waits_for_a_person(rowcall):
    rowcall.bundle({"daily": daily_job(rowcall)})
    interrupt(rowcall, "daily")
    assert "run 2 of its job has overtaken it" in rowcall("run", "daily", "--param", "day=Tuesday").stderr
    assert "rowcall resume 1" in rowcall("resume", status=1).stderr
    server = Server(rowcall)
    run = checked(server, "GET", "/2.2/jobs/runs/get", run_id=1)
    assert (run["interrupted"], run["overtaken_by"]) == (True, 2) and "overtaken" in run["state"]["state_message"]
    assert [event["run_id"] for event in server.events() if event["event"] == "run_overtaken"] == [1]
    assert rowcall.column("TABLE latest") == ["Tuesday"]
    checked(server, "POST", "/runs/{run_id}/resume", run_id=1)
    assert server.wait(1).state.result_state.value == "SUCCESS"
    assert rowcall.column("TABLE latest") == ["Monday"]
    assert "RUN_ENDED" in rowcall("resume", 1, status=2).stderr


def test_so_does_the_parent_of_one(rowcall):
    rowcall.bundle({"parent": {"tasks": [run_job_task("call", "daily")]}, "daily": daily_job(rowcall)})
    interrupt(rowcall, "parent")
    rowcall("run", "daily", "--param", "day=Tuesday")
    assert "rowcall resume 1" in rowcall("resume", status=1).stderr
    assert "resume run 1" in rowcall("resume", 2, status=2).stderr
    rowcall("resume", 1)


def test_a_run_that_went_beside_it_has_not_overtaken_it(rowcall):
    rowcall.bundle({"daily": daily_job(rowcall) | {"max_concurrent_runs": 2}})
    owner = rowcall.start("run", "daily")
    wait_until(lambda: interrupting.crashes(rowcall))
    rowcall("run", "daily", "--param", "day=Tuesday")
    rowcall.kill(owner)
    # The job allows them in any order, so the restart changes nothing.
    assert [(run["run_id"], run["state"]["result_state"]) for run in rowcall.json("resume")] == [(1, "SUCCESS")]


def test_a_resumed_run_keeps_its_variables_and_time_zone(rowcall):
    code = "crash(); print(os.environ['COLOUR'], os.environ.get('OTHER'), time.strftime('%Z'))"
    interrupting.start(rowcall, code, env={"COLOUR": "teal", "TZ": "JST-9"})
    rowcall("resume", env={"COLOUR": "red", "OTHER": "set"})
    assert rowcall.json("logs", 1, "work")["output"]["stdout"] == "teal None JST\n"


def test_without_the_homes_key_it_can_only_be_cancelled(rowcall):
    interrupting.start(rowcall, "crash()")
    (rowcall.home / "key").unlink()
    assert "another key" in rowcall("resume", status=1).stderr
    assert not (rowcall.home / "key").exists()
    rowcall("runs", "cancel", 1)
    rowcall("repair", 1)


def test_a_crash_does_not_forget_that_an_iteration_was_cancelled(server, rowcall):
    nested = rowcall.gated_task() | {"max_retries": 3}
    rowcall.start("run", rowcall.job([loop(["a", "b"], nested, concurrency=2)]))
    wait_until(lambda: rowcall.workers_of("a") and rowcall.workers_of("b"))
    # The attempt's end cannot be stored, as if the crash had come first.
    change_store(rowcall, "CREATE TRIGGER fault BEFORE UPDATE OF state ON attempts BEGIN SELECT raise(ABORT, ''); END")
    server.post(f"{JOBS}/runs/cancel", run_id=rowcall.iterations(1)[0]["run_id"])
    server.stop(signal.SIGKILL)
    change_store(rowcall, "DROP TRIGGER fault")
    rowcall.open_gate()
    rowcall("resume", status=1)
    assert [(it["state"], it["attempts"]) for it in rowcall.iterations(1)] == [("CANCELED", 1), ("SUCCESS", 1)]
    assert len(rowcall.workers_of("a")) == 1


def change_store(rowcall, statement):
    with closing(sqlite3.connect(rowcall.home / "runs.sqlite")) as store, store:
        store.execute(statement)


def test_a_fault_in_one_run_leaves_the_others_going(server, rowcall):
    broken = rowcall.start("run", rowcall.job([loop(["a", "next"], rowcall.gated_task())], name="broken"))
    wait_until(lambda: rowcall.workers_of("a"))
    sound = rowcall.start("run", rowcall.job([loop(["b"], rowcall.gated_task())], name="sound"))
    wait_until(lambda: rowcall.workers_of("b"))
    change_store(rowcall, """DELETE FROM list_items WHERE json = '"next"'""")
    rowcall.open_gate("a")
    assert "run 1 is interrupted" in rowcall.finish(broken, status=1).stderr
    assert [event["run_ids"] for event in server.events() if event["event"] == "runs_interrupted"][0] == [1]
    assert server.get(f"{JOBS}/runs/get", run_id=1)["interrupted"]
    rowcall.open_gate()
    rowcall.finish(sound)
    assert len(rowcall.workers_of("b")) == 1


def test_a_parent_takes_the_result_of_a_child_that_was_repaired_by_itself(rowcall):
    rowcall.sql("CREATE TABLE t (n INT)")
    child = {"tasks": [sql_task("load", "INSERT INTO t SELECT * FROM missing")]}
    call = run_job_task("call", "child", max_retries=1)
    rowcall.bundle({"parent": {"tasks": [loop([1], call)]}, "child": child})
    rowcall("run", "parent", status=1)
    rowcall("repair", 1, status=1)
    rowcall.sql("CREATE TABLE missing AS SELECT 1 AS n")
    assert "rowcall repair 1" in rowcall("repair", 2).stdout  # That of the first try, and not of the retry.
    assert "child run 2 was repaired by itself" in str(rowcall.json("runs", "show", 1)["warnings"])
    assert "in child run 2: nothing" in rowcall("repair", 1, "--dry-run").stdout
    assert task_states(rowcall.json("repair", 1)) == {"loop": "SUCCESS"}
    assert rowcall.column("TABLE t") == [1]
    assert "rowcall repair 1" not in rowcall("runs", "show", 2).stdout
