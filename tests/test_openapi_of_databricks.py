"""The routes of Databricks that the web UI calls, held against docs/openapi.yaml, from which it has its types."""

from typing import Any

from conftest import after, loop, notebook_task, sql_task, wait_until
from openapi import checked
from serving import OWN

JOBS = "/2.2/jobs"
QUERIES = "/2.0/sql/queries"
STATEMENTS = "/2.0/sql/statements"


def create(server: Any, **settings: Any) -> int:
    return checked(server, "POST", f"{JOBS}/create", body={"name": "job", **settings})["job_id"]


def run(server: Any, job_id: int, **request: Any) -> dict[str, Any]:
    run_id = checked(server, "POST", f"{JOBS}/run-now", body={"job_id": job_id, **request})["run_id"]
    server.wait(run_id)
    return checked(server, "GET", f"{JOBS}/runs/get", run_id=run_id)


def test_a_job_keeps_each_setting_that_the_forms_know(server: Any, rowcall: Any) -> None:
    code = str(rowcall.folder / rowcall.notebook("n.py", "1"))
    file = str(rowcall.folder / rowcall.write("q.sql", "SELECT 1"))
    child = create(server, tasks=[sql_task("a", "SELECT 1")], continuous={"pause_status": "PAUSED"})
    wheel = {"package_name": "p", "entry_point": "main"}
    actions = [
        {"condition_task": {"op": "EQUAL_TO", "left": "1", "right": "1"}},
        {"sql_task": {"warehouse_id": "default", "file": {"path": file}}, "timeout_seconds": 9, "run_if": "ALL_DONE"},
        {"sql_task": {"query": {"query_id": "q"}}, "depends_on": [{"task_key": "t0", "outcome": "true"}]},
        {"spark_python_task": {"python_file": code, "parameters": ["a"]}, "max_retries": 1},
        {"python_wheel_task": wheel | {"parameters": ["a"]}, "min_retry_interval_millis": 5},
        {"python_wheel_task": wheel | {"named_parameters": {"a": "b"}}},
        {"run_job_task": {"job_id": child, "job_parameters": {"a": "b"}}},
    ]
    settings = {
        "name": "all",
        "tasks": [{"task_key": f"t{at}", **action} for at, action in enumerate(actions)],
        "schedule": {"quartz_cron_expression": "0 0 0 1 1 ? 2199", "timezone_id": "UTC", "pause_status": "UNPAUSED"},
        "max_concurrent_runs": 2,
        "timeout_seconds": 60,
    }
    watching = {"table_update": {"table_names": ["main.x.y"]}, "pause_status": "UNPAUSED"}
    job_id = create(server, tasks=[notebook_task("n", code)], trigger=watching)

    def job() -> dict[str, Any]:
        return checked(server, "GET", f"{JOBS}/get", job_id=job_id)

    assert "main.x.y" in wait_until(lambda: job().get("trigger_problem"))
    checked(server, "POST", f"{JOBS}/reset", body={"job_id": job_id, "new_settings": settings})
    assert wait_until(lambda: job().get("next_fire_time"))
    kept = job()["settings"]
    assert kept["schedule"] == settings["schedule"]
    assert all(task.items() >= action.items() for task, action in zip(kept["tasks"], actions, strict=True))

    first = checked(server, "GET", f"{JOBS}/list", limit=1)
    second = checked(server, "GET", f"{JOBS}/list", page_token=first["next_page_token"])
    assert {each["job_id"] for each in first["jobs"] + second["jobs"]} == {child, job_id}
    checked(server, "POST", f"{JOBS}/delete", body={"job_id": job_id})
    assert [each["job_id"] for each in checked(server, "GET", f"{JOBS}/list")["jobs"]] == [child]


def test_a_run_has_its_loop_its_child_and_what_they_showed(server: Any, rowcall: Any) -> None:
    source = """print("a"); displayHTML("<p>b</p>"); display(spark.range(1))
spark.range(2).write.mode("append").saveAsTable("t")
assert spark.catalog.tableExists("ready")"""
    child = create(server, tasks=[notebook_task("work", rowcall.folder / rowcall.notebook("n.py", source))])
    call = {"task_key": "call", "run_job_task": {"job_id": child}}
    tasks = [loop([1], call), call | {"task_key": "last", "depends_on": after("loop"), "run_if": "ALL_DONE"}]
    job_id = create(server, tasks=tasks, parameters=[{"name": "day", "default": "Monday"}])
    parent = run(server, job_id, job_parameters={"day": "Friday"})
    assert parent["job_parameters"] == [{"name": "day", "default": "Monday", "value": "Friday"}]
    assert parent["tasks"][0]["for_each_task"]["stats"]["task_run_stats"]["failed_iterations"] == 1

    def attempts(run_id: int, task_key: str, **query: Any) -> dict[str, Any]:
        route = "/runs/{run_id}/tasks/{task_key}/attempts"
        return checked(server, "GET", route, run_id=run_id, task_key=task_key, **query)

    of_row = attempts(parent["run_id"], "loop", iteration=0)
    child_run = of_row["iteration"]["child_run_id"]
    assert of_row["attempt"]["child_run_id"] == child_run
    attempt = attempts(child_run, "work")["attempt"]
    assert [each["type"] for each in attempt["cells"][0]["outputs"]][:3] == ["stdout", "html", "table"]
    assert attempt["written"] == [{"target": "workspace.default.t", "writes": 1, "rows": 2}]
    choice = {"dry_run": True, "tasks": ["last"]}
    [preview] = checked(server, "POST", "/runs/{run_id}/repair", run_id=parent["run_id"], body=choice)["tasks"]
    assert preview["child"]["task_keys"] == ["work"]

    rowcall.sql("CREATE TABLE ready (n INT)")
    server.post(f"{OWN}/runs/{child_run}/repair")
    server.wait(child_run)
    repaired = checked(server, "GET", f"{JOBS}/runs/get", run_id=child_run)
    assert repaired["trigger_info"]["run_id"] and repaired["parent_to_repair"] == parent["run_id"]


def test_a_run_is_cancelled(server: Any, rowcall: Any) -> None:
    gated = rowcall.gated_task()
    gated["notebook_task"]["notebook_path"] = str(rowcall.folder / "gated.py")
    started = checked(server, "POST", f"{JOBS}/run-now", body={"job_id": create(server, tasks=[loop(["a"], gated)])})
    assert "result_state" not in checked(server, "GET", f"{JOBS}/runs/get", run_id=started["run_id"])["state"]
    checked(server, "POST", f"{JOBS}/runs/cancel", body={"run_id": started["run_id"]})
    assert server.wait(started["run_id"]).state.result_state.value == "CANCELED"


def test_a_query_is_saved_changed_and_deleted(server: Any) -> None:
    query = {"display_name": "q", "query_text": "SELECT 1", "catalog": "main", "schema": "default"}
    body = {"query": query, "auto_resolve_display_name": True}
    one, other = (checked(server, "POST", QUERIES, body=body)["id"] for _ in range(2))
    change = {"query": {"query_text": "SELECT 2"}, "update_mask": "query_text", "auto_resolve_display_name": False}
    changed = checked(server, "PATCH", QUERIES + "/{id}", id=one, body=change)
    assert changed.items() >= (query | change["query"]).items()
    assert checked(server, "GET", QUERIES + "/{id}", id=one) == changed
    assert checked(server, "GET", QUERIES, page_size=1)["next_page_token"]
    checked(server, "DELETE", QUERIES + "/{id}", id=one)
    assert [each["id"] for each in checked(server, "GET", QUERIES)["results"]] == [other]


def test_a_statement_gives_its_rows_in_chunks_or_its_problem(server: Any) -> None:
    def start(text: str, **options: Any) -> str:
        body = {"statement": text, "warehouse_id": "default", "wait_timeout": "0s", **options}
        return checked(server, "POST", STATEMENTS, body=body)["statement_id"]

    def ending(statement_id: str) -> dict[str, Any]:
        return checked(server, "GET", STATEMENTS + "/{id}", id=statement_id, wait_ms=50_000)

    options = {"parameters": [{"name": "a", "value": "x"}], "row_limit": 2, "byte_limit": 10**7}
    text = "SELECT repeat(:a, 1100000) AS long, NULL AS none FROM range(3)"
    done = ending(start(text, catalog="main", schema="default", **options))
    assert [each["name"] for each in done["manifest"]["schema"]["columns"]] == ["long", "none"]
    assert done["manifest"]["truncated"] and done["result"]["next_chunk_internal_link"].endswith("/chunks/1")
    chunk = checked(server, "GET", STATEMENTS + "/{id}/result/chunks/{index}", id=done["statement_id"], index=1)
    assert chunk["data_array"] == [["x" * 1_100_000, None]]
    assert ending(start("SELECT 1 DIV 0"))["status"]["error"]["problems"][0]["code"] == "DIVIDE_BY_ZERO"
    endless = start("BEGIN LOOP SELECT 1; END LOOP; END")
    checked(server, "POST", STATEMENTS + "/{id}/cancel", id=endless)
    assert ending(endless)["status"]["state"] == "CANCELED"


def test_only_a_cluster_has_an_address(server: Any, rowcall: Any) -> None:
    rowcall.write("rowcall.yml", {"warehouses": {"big": {"address": "sc://127.0.0.1:15002"}}})
    listed = checked(server, "GET", "/2.0/sql/warehouses")["warehouses"]
    assert {each["id"]: "address" in each for each in listed} == {"default": False, "big": True}


def test_a_notebook_is_listed_and_deleted(server: Any) -> None:
    path = "/Workspace/Shared/n"
    checked(server, "POST", "/notebooks", body={"path": path, "language": "SQL", "cells": [{"text": "SELECT 1"}]})
    [found] = checked(server, "GET", "/2.0/workspace/list", path="/Workspace/Shared")["objects"]
    assert (found["path"], found["object_type"], found["language"]) == (path, "NOTEBOOK", "SQL")
    checked(server, "POST", "/2.0/workspace/delete", body={"path": path})
    assert checked(server, "GET", "/2.0/workspace/list", path="/Workspace/Shared")["objects"] == []
