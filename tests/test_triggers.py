"""Triggers in a real server. Exact times are in the C++ tests, which hold the clock."""

import io
import json
import signal

from conftest import notebook_task, sql_task, wait_until
from serving import JOBS, Server

EACH_SECOND = {"quartz_cron_expression": "* * * * * ?", "timezone_id": "Europe/Amsterdam"}


def telling(**references):
    return [sql_task("t", "SELECT " + ", ".join(f":{name} AS {name}" for name in references), references)]


def told(server, job_id, at_least=0):
    """What each ended run of a `telling` job gave, oldest first."""

    def ended():
        runs = server.get(f"{JOBS}/runs/list", job_id=job_id, completed_only="true").get("runs", [])
        return [runs] if len(runs) >= at_least else None

    [runs] = wait_until(ended)
    return [server.rowcall.json("logs", run["run_id"], "t")["output"]["rows"][0] for run in reversed(runs)]


def let_triggers_look(server):
    """Returns once the scheduler has passed over every trigger at least twice."""
    job_id = server.create_job(telling(type="{{job.trigger.type}}"), schedule=EACH_SECOND)
    assert told(server, job_id, 3)[0] == {"type": "periodic"}
    server.post(f"{JOBS}/delete", job_id=job_id)


def test_only_saved_jobs_that_are_not_paused_fire(server, rowcall):
    tasks = [sql_task("t", "SELECT 1")]
    seen = rowcall.json("run", rowcall.job(tasks, schedule=EACH_SECOND))["job_id"]
    paused = server.create_job(tasks, schedule=EACH_SECOND | {"pause_status": "PAUSED"})
    let_triggers_look(server)
    assert (len(told(server, seen)), told(server, paused)) == (1, [])


def test_a_bad_schedule_is_refused_with_its_field(server):
    schedule = EACH_SECOND | {"quartz_cron_expression": "30 6 * * *"}
    answer = server.post(f"{JOBS}/create", 400, name="job", tasks=[sql_task("t", "SELECT 1")], schedule=schedule)
    assert "quartz_cron_expression" in answer["message"] and "6 or 7 fields" in answer["message"]


def test_a_table_update_fires_once_even_if_it_came_while_no_server_ran(server, rowcall):
    rowcall.sql("CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TABLE other (n INT); INSERT INTO a VALUES (0)")
    names = ["workspace.default.a", "workspace.default.b"]
    tasks = telling(tables="{{job.trigger.table_update.updated_tables}}")
    either = server.create_job(tasks, trigger={"table_update": {"table_names": names}})
    both = server.create_job(tasks, trigger={"table_update": {"table_names": names, "condition": "ALL_UPDATED"}})
    rowcall.sql("INSERT INTO other VALUES (1)")
    rowcall("sql", "INSERT INTO a SELECT 1 DIV (n - 1) FROM other", status=1)
    rowcall.sql("INSERT INTO b VALUES (1)")
    told(server, either, 1)
    server.stop(signal.SIGKILL)
    rowcall.sql("INSERT INTO a VALUES (1); DELETE FROM a")
    server.start()
    let_triggers_look(server)
    assert [json.loads(row["tables"]) for row in told(server, either, 2)] == [names[1:], names[:1]]
    assert [json.loads(row["tables"]) for row in told(server, both, 1)] == [names]


def test_only_a_new_file_fires(server, rowcall):
    url = "/Volumes/main/raw/landing/"
    files = server.sdk().files
    files.upload(url + "old.csv", io.BytesIO(b"1"))
    tasks = telling(location="{{job.trigger.file_arrival.location}}")
    job_id = server.create_job(tasks, trigger={"file_arrival": {"url": url}})
    for name in ("old.csv", "_SUCCESS", ".hidden/new.csv"):
        files.upload(url + name, io.BytesIO(b"22"), overwrite=True)
    let_triggers_look(server)
    assert told(server, job_id) == []
    files.upload(url + "day=1/new.csv", io.BytesIO(b"1"))
    told(server, job_id, 1)
    server.stop(signal.SIGKILL)
    server.start()
    let_triggers_look(server)
    assert told(server, job_id) == [{"location": url}]


def test_what_cannot_be_watched_is_shown(server, rowcall):
    job_id = server.create_job([sql_task("t", "SELECT 1")], trigger={"table_update": {"table_names": ["main.x.y"]}})
    assert "no table main.x.y" in wait_until(lambda: server.get(f"{JOBS}/get", job_id=job_id).get("trigger_problem"))
    assert "no table main.x.y" in rowcall("jobs", "list").stderr


def test_a_continuous_job_runs_again_and_again(server):
    job_id = server.create_job(telling(type="{{job.trigger.type}}"), continuous={"pause_status": "UNPAUSED"})
    assert told(server, job_id, 2)[:2] == [{"type": "continuous"}] * 2


def test_a_job_that_cannot_be_loaded_gets_a_failed_run(rowcall):
    rowcall.bundle({"job": {"schedule": EACH_SECOND, "tasks": [notebook_task("n", rowcall.notebook("n.py", ""))]}})
    rowcall("deploy")
    next(rowcall.home.glob("deployments/*/databricks.yml")).write_text("resources: [")
    server = Server(rowcall)
    wait_until(lambda: rowcall.json("runs", "list"))
    [task] = server.wait(1).tasks
    assert (task.task_key, task.state.result_state.value) == ("load_job", "FAILED")
    assert "databricks.yml" in server.sdk().jobs.get_run_output(task.run_id).error_trace
    server.stop()
