"""docs/openapi.yaml, held against a real server."""

import re

from conftest import lookup_and_loop, sql_task
from openapi import DOCUMENT, OPERATIONS, checked, prefix_of
from serving import OWN


def test_the_document_has_all_of_the_servers_own_routes_and_none_that_it_lacks(server):
    served = {
        (route["method"], route["path"].replace("...}", "}")): route["access"]
        for route in checked(server, "GET", "/routes")["routes"]
    }
    described = {(method, prefix_of(it) + path): it["x-access"] for (method, path), it in OPERATIONS.items()}
    assert described == {key: access for key, access in served.items() if key[1].startswith(OWN) or key in described}
    for (_, path), operation in OPERATIONS.items():
        declared = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] == "path"]
        assert declared == re.findall(r"{(\w+)}", path)


def objects_in(node):
    if isinstance(node, dict):
        yield node
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects_in(part)


def test_each_required_field_has_a_type_for_the_ui():
    schemas = [each for each in objects_in(DOCUMENT) if isinstance(each.get("required"), list)]
    assert schemas and [name for it in schemas for name in it["required"] if name not in it.get("properties", {})] == []


def test_a_loop_is_planned_searched_and_repaired(server):
    rows = "SELECT id, concat('m', id % 3) AS market FROM range(12) ORDER BY id"
    check = sql_task("check", "SELECT 1 DIV (CAST(:id AS INT) % 4) AS v", {"id": "{{input.id}}"})
    settings = {"name": "job", "tasks": lookup_and_loop(rows, check)}
    assert checked(server, "POST", "/validate", body={"settings": settings})["valid"]
    planned = checked(server, "POST", "/plan", body={"settings": settings, "limit": 2})["tasks"][1]
    assert [iteration["parameters"] for iteration in planned["iterations"]] == [{"id": "0"}, {"id": "1"}]
    job_id = server.create_job(**settings)
    assert checked(server, "POST", "/plan", body={"job_id": job_id})["tasks"][1]["total_iterations"] == 12

    run_id = server.run(job_id).run_id
    counts = checked(server, "GET", "/runs/{run_id}/progress", run_id=run_id)["tasks"][1]["loop"]
    assert (counts["total"], counts["succeeded"], counts["failed"]) == (12, 9, 3)

    def of_loop(route, **query):
        return checked(
            server, "GET", "/runs/{run_id}/tasks/{task_key}/" + route, run_id=run_id, task_key="loop", **query
        )

    def indexes(**query):
        return [iteration["index"] for iteration in of_loop("iterations", **query)["iterations"]]

    assert indexes(limit=2, page_token=of_loop("iterations", limit=5)["next_page_token"]) == [5, 6]
    assert indexes(state="FAILED") == indexes(search="divide_BY") == [0, 4, 8]
    assert indexes(state=["FAILED", "SUCCESS"], where=["market=m1", "id!=4"]) == [1, 7, 10]
    assert indexes(sort="input.id", descending=True, limit=4) == [11, 10, 9, 8]
    assert indexes(sort="input.market", offset=3, limit=2) == [9, 1]
    assert [(group["count"], group["first_index"]) for group in of_loop("errors")["errors"]] == [(3, 0)]

    choice = {"iterations": [1, 4], "failed": True}
    [preview] = checked(server, "POST", "/runs/{run_id}/repair", run_id=run_id, body=choice | {"dry_run": True})[
        "tasks"
    ]
    assert [iteration["index"] for iteration in preview["iterations"]] == [4]
    assert indexes(sort="attempts", descending=True, limit=1) == [11]
    assert checked(server, "POST", "/runs/{run_id}/repair", run_id=run_id, body=choice)["repair_id"] == 1
    server.wait(run_id)
    assert indexes(sort="attempts", descending=True, limit=1) == [4]
    attempts = of_loop("attempts", iteration=4, attempt=0)
    assert ([each["repair"] for each in attempts["attempts"]], attempts["attempt"]["parameters"]) == (
        [0, 1],
        {"id": "4"},
    )
    assert checked(server, "GET", "/jobs/{job_id}/history", job_id=job_id, where="id=5")["successes"] == 1
    checked(server, "GET", "/runs/{run_id}/progress", 404, run_id=99)
    server.post(f"{OWN}/runs/{run_id}/repair", 400, iterations=[])


def test_validate_names_the_field_of_each_problem(server):
    tasks = lookup_and_loop("SELECT 1 AS v", sql_task("work", "SELECT :v", {"v": "{{tasks.nobody.output.rows}}"}))
    tasks[1]["for_each_task"]["concurrency"] = "many"
    problems = checked(server, "POST", "/validate", body={"settings": {"tasks": tasks}})["problems"]
    assert {problem["file"] for problem in problems if problem["severity"] == "error"} == {
        "tasks[1].for_each_task.concurrency",
        "tasks[1].for_each_task.task.sql_task.parameters.v",
    }


def test_a_notebook_runs_alone(server, rowcall):
    source = rowcall.notebook("n.py", "dbutils.notebook.exit(dbutils.widgets.get('who'))")
    rowcall("workspace", "import", source, "/Workspace/Shared/n")
    request = {"path": "/Workspace/Shared/n", "parameters": {"who": "東京"}}
    run = server.wait(checked(server, "POST", "/notebooks/run", body=request)["run_id"])
    assert server.sdk().jobs.get_run_output(run.run_id).notebook_output.result == "東京"
    checked(server, "POST", "/notebooks/run", 404, body={"path": "/Workspace/Shared/missing"})


def test_health_and_session(server):
    assert checked(server, "GET", "/health") == {"status": "ok"}
    assert not any(checked(server, method, "/session")["read_only"] for method in ("GET", "POST"))
    checked(server, "DELETE", "/session")
