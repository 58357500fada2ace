"""Valid requests in which one value at a time is made odd, so that it gets past the checks of all the others."""

import itertools
import json
from urllib.parse import quote

from conftest import loop, sql_task
from filled_home import EDGE_NUMBERS, EDGE_TEXTS, LOOP, SCIM, TABLE, FilledHome
from serving import JOBS, OWN

UNIQUE = "<unique>"  # Stands for another number in each request.


def reads(home):
    """Each is a path, and the values for its gaps and its query."""
    task = OWN + "/runs/{run_id}/tasks/{task_key}/"
    of_loop = {"run_id": home.runs[0], "task_key": "loop"}
    rows = of_loop | {"where": "id!=1", "search": "m", "sort": "input.id"}
    page = {"limit": 2, "offset": 1}
    return [
        (task + "iterations", rows | page | {"state": "FAILED", "error_kind": "1", "page_token": "1"}),
        (task + "iterations.csv", rows),
        (task + "neighbours", rows | {"iteration": 2}),
        (task + "timeline", of_loop | {"repair": 0}),
        (task + "errors", of_loop | {"limit": 1}),
        (task + "attempts", of_loop | {"iteration": 0, "attempt": 0}),
        (OWN + "/jobs/{job_id}/history", {"job_id": home.jobs[0], "where": "id=1", "task": "loop", "limit": 1}),
        (OWN + "/jobs/{job_id}/grid", page | {"job_id": home.jobs[0], "task": "loop", "key": "id", "search": "m"}),
        (OWN + "/runs", page | {"job_id": home.jobs[0], "start_time_from": 1}),
        (OWN + "/notebooks", {"path": "/Shared/n"}),
        (OWN + "/catalog", {"warehouse_id": "default"}),
        (OWN + "/tables/{name}/rows", {"name": TABLE, "search": "m", "limit": 1}),
        (JOBS + "/list", page | {"name": "job"}),
        (JOBS + "/list", {"limit": 100, "expand_tasks": True}),
        (JOBS + "/runs/list", page | {"start_time_from": 1, "start_time_to": 2**50, "expand_tasks": True}),
        (JOBS + "/runs/get", {"run_id": home.runs[0]}),
        ("/api/2.0/sql/queries", {"page_size": 100}),
        ("/api/2.0/sql/statements/{id}/result/chunks/{index}", {"id": home.statement, "index": 0}),
        ("/api/2.0/workspace/list", {"path": "/Shared"}),
        ("/api/2.0/workspace/get-status", {"path": "/Shared/n"}),
        ("/api/2.0/workspace/export", {"path": "/Shared/n", "format": "JUPYTER"}),
        ("/api/2.0/fs/directories/Volumes/workspace/default/{name}", {"name": "files", "page_size": 1}),
        ("/api/2.0/dbfs/read", {"path": "/Volumes/workspace/default/files/a", "offset": 0, "length": 1}),
        ("/api/2.0/token-management/tokens", {"created_by_username": "user@example.com"}),
        ("/api/2.0/permissions/directories/{id}", {"id": home.folder}),
        ("/api/2.1/unity-catalog/tables", {"catalog_name": "workspace", "schema_name": "default", "max_results": 1}),
        ("/api/2.1/unity-catalog/effective-permissions/{type}/{name}", {"type": "table", "name": TABLE}),
        (SCIM + "/Users", {"filter": 'userName sw "u"', "startIndex": 1, "count": 1}),
    ]


def job_writes(home):
    select = sql_task("a", "SELECT :v", {"v": "1"}, max_retries=0, min_retry_interval_millis=1, timeout_seconds=100)
    saved = {"task_key": "b", "sql_task": {"warehouse_id": "default", "query": {"query_id": home.query}}}
    tasks = [
        loop([1], select, depends_on=[{"task_key": "b"}]),
        saved,
        {"task_key": "c", "notebook_task": {"notebook_path": "/Shared/n"}},
        {"task_key": "d", "condition_task": {"op": "EQUAL_TO", "left": "1", "right": "1"}},
    ]
    files = [
        {"task_key": "a", "spark_python_task": {"python_file": "/Shared/file.py"}},
        {"task_key": "b", "sql_task": {"warehouse_id": "default", "file": {"path": "/Shared/file.py"}}},
        {"task_key": "c", "run_job_task": {"job_id": home.jobs[0]}},
    ]
    job = {"name": "job", "tasks": [saved]}
    waits = {"wait_after_last_change_seconds": 100, "min_time_between_triggers_seconds": 100}
    starts = [
        {"schedule": {"quartz_cron_expression": "0 0 0 1 1 ? 2199", "timezone_id": "UTC"}},
        {"trigger": {"periodic": {"interval": 1, "unit": "WEEKS"}}},
        {"trigger": {"file_arrival": {"url": "/Volumes/workspace/default/files/", **waits}}},
        {"trigger": {"table_update": {"table_names": [TABLE], **waits}}},
        {"max_concurrent_runs": 1, "tags": {"k": "v"}, "run_as": {"user_name": "user@example.com"}},
    ]
    of_job = {"job_id": home.jobs[0], "job_parameters": {"id": "2"}}
    repair = {"tasks": ["loop"], "iterations": [0], "where": ["id=0"], "concurrency": 1, "dry_run": True}
    return [
        ("POST", "/api/2.0/workspace/import", {"path": "/Shared/file.py", "format": "RAW", "overwrite": True}),
        *(("POST", JOBS + "/create", job | start) for start in starts),
        ("POST", JOBS + "/create", {"name": "job", "tasks": files}),
        ("POST", JOBS + "/runs/submit", {"run_name": "run", "tasks": tasks, "timeout_seconds": 100}),
        ("POST", JOBS + "/run-now", of_job | {"idempotency_token": UNIQUE, "only": ["lookup"]}),
        ("POST", OWN + "/validate", {"settings": {"tasks": files}, "edit_of": home.jobs[0]}),
        ("POST", OWN + "/plan", of_job | {"only": ["lookup", "loop"], "limit": 1}),
        ("POST", OWN + "/plan", {"settings": {"tasks": LOOP}}),
        ("POST", OWN + "/export/yaml", {"settings": job | {"tags": {"k": "v"}}}),
        ("POST", OWN + "/runs/{run_id}/repair", repair | {"run_id": home.runs[0]}),
        (
            "POST",
            OWN + "/runs/{run_id}/undo",
            {"run_id": home.runs[0], "task": "loop", "iteration": 1, "dry_run": True},
        ),
    ]


def other_writes(home):
    name, rows = "n" + UNIQUE, OWN + "/tables/{name}/rows"
    cells = [{"title": "t", "text": "dbutils.widgets.text('a', 'b')"}]
    query = {"display_name": name, "query_text": "SELECT 1", "catalog": "a", "schema": "b", "parent_path": "/Shared"}
    statement = {"statement": "SELECT :v", "warehouse_id": "default", "catalog": "workspace", "schema": "default"}
    statement |= {"parameters": [{"name": "v", "value": "1", "type": "INT"}], "row_limit": 1, "byte_limit": 100}
    member = [{"op": "add", "path": "members", "value": [{"value": home.user}]}]
    access = [{"user_name": "user@example.com", "permission_level": "CAN_READ"}]
    grants = [{"principal": "readers", "add": ["SELECT"], "remove": ["MODIFY"]}]
    return [
        ("POST", OWN + "/notebooks", {"path": f"/Shared/{name}", "language": "PYTHON", "cells": cells}),
        ("POST", OWN + "/notebooks/widgets", {"cells": cells}),
        ("POST", OWN + "/notebooks/run", {"path": "/Shared/n", "parameters": {"a": "b"}, "idempotency_token": name}),
        ("POST", OWN + "/notebooks/sessions", {"path": "/Shared/n"}),
        ("POST", OWN + "/notebooks/sessions/{id}/cell", {"id": home.session, "text": "SELECT 1", "number": 1}),
        ("POST", OWN + "/sql/markers", {"text": "SELECT :a"}),
        ("POST", rows, {"name": TABLE, "after": [UNIQUE, "m"]}),
        ("POST", rows, {"name": TABLE, "before": ["1", "m1"]}),
        ("POST", OWN + "/export/csv", {"columns": ["a"], "rows": [["1"]]}),
        ("POST", OWN + "/tokens", {"user_name": "user@example.com", "comment": "c", "lifetime_seconds": 100}),
        ("POST", "/api/2.0/sql/queries", {"query": query}),
        ("PATCH", "/api/2.0/sql/queries/{id}", {"id": home.query, "query": query, "update_mask": "display_name"}),
        ("POST", "/api/2.0/sql/statements", statement),
        ("POST", SCIM + "/Users", {"userName": name, "displayName": "d", "groups": [{"value": home.group}]}),
        ("POST", SCIM + "/ServicePrincipals", {"displayName": name, "applicationId": "a" + name}),
        ("PATCH", SCIM + "/Groups/{id}", {"id": home.group, "Operations": member}),
        ("PUT", "/api/2.0/permissions/directories/{id}", {"id": home.folder, "access_control_list": access}),
        ("PATCH", "/api/2.1/unity-catalog/permissions/table/{name}", {"name": TABLE, "changes": grants}),
        ("POST", "/api/2.0/secrets/scopes/create", {"scope": "s"}),
        ("POST", "/api/2.0/secrets/put", {"scope": "s", "key": "k", "string_value": "a secret"}),
        ("PUT", "/api/2.0/fs/directories/Volumes/workspace/default/files/{name}", {"name": name}),
        ("PUT", "/api/2.0/fs/files/Volumes/workspace/default/files/{name}", {"name": "f" + name}),
        ("POST", "/api/2.0/workspace/import", {"path": f"/Shared/{name}", "language": "SQL", "content": "QQ=="}),
        (
            "POST",
            "/api/2.0/dbfs/put",
            {"path": "/Volumes/workspace/default/files/a", "contents": "QQ==", "overwrite": True},
        ),
        ("POST", "/api/2.0/dbfs/mkdirs", {"path": "/Volumes/workspace/default/files/folder"}),
        ("PATCH", "/api/2.1/unity-catalog/schemas/{name}", {"name": "workspace.default", "comment": "c"}),
        ("POST", "/api/2.0/workspace/mkdirs", {"path": "/Shared/a/b"}),
        ("POST", OWN + "/workspace/move", {"to": f"/Shared/{name}", "path": "/Shared/a/b"}),
        ("POST", "/api/2.0/workspace/delete", {"path": "/Shared/a", "recursive": True}),
    ]


def variants(value):
    """Copies in each of which one value or key is odd."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: odd} for odd in variants(part))
        if len(value) == 1:
            yield from ({odd: part} for odd in EDGE_TEXTS for part in value.values())
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield from ([*value[:at], odd, *value[at + 1 :]] for odd in variants(part))
        yield from ([], value * 2, [None])
    elif isinstance(value, str):
        yield from EDGE_TEXTS
        yield from (value + end for end in ("\0", "\n", "/", "/a", ".a", "x" * 300, "/" + "x" * 255))
    elif not isinstance(value, bool):
        yield from EDGE_NUMBERS


def faults_of(server, requests):
    numbers, faults = itertools.count(1000), {}

    def send(method, pattern, values):
        values = json.loads(json.dumps(values).replace(UNIQUE, str(next(numbers))))
        gaps = {name: quote(str(values.pop(name)), safe="") for name in list(values) if f"{{{name}}}" in pattern}
        if pattern.count("{") > len(gaps):
            return None
        return server.request(method, pattern.format(**gaps), **{"params" if method == "GET" else "json": values})

    for method, pattern, values in requests:
        valid = send(method, pattern, values)
        if not valid.ok:
            faults[pattern, "valid"] = valid.text
        for odd in variants(values):
            answer = send(method, pattern, odd)
            if answer is not None and answer.status_code >= 500 and answer.json()["error_code"] != "NOT_IMPLEMENTED":
                faults[pattern, answer.json()["message"][:100]] = json.dumps(odd)[:300]
    return faults


def test_no_odd_value_is_the_servers_fault(server):
    home = FilledHome(server)
    # Reads come last, to meet what the writes have left.
    assert faults_of(server, job_writes(home) + other_writes(home) + [("GET", *each) for each in reads(home)]) == {}
    server.stop()
    server.start()
    assert [event for event in server.events() if event["level"] == "error"] == []


def test_a_nul_in_a_cell_is_refused_by_its_field(server):
    cells = [{"text": "1"}, {"title": "\0", "text": "2"}]
    for route in ("/notebooks", "/notebooks/widgets"):
        assert "'cells[1].title' holds a NUL" in server.post(OWN + route, 400, path="/n", cells=cells)["message"]
    server.post(f"{OWN}/notebooks", path="/n", cells=cells[:1])
    session = server.post(f"{OWN}/notebooks/sessions", path="/n")["session_id"]
    refusal = server.post(f"{OWN}/notebooks/sessions/{session}/cell", 400, text="\0", number=1)
    assert "'text' holds a NUL" in refusal["message"]


def test_a_notebook_that_is_not_utf8_is_named_and_can_be_deleted(server, rowcall):
    rowcall.write("home/workspace/Shared/n.py", b"# Databricks notebook source\n\xff")
    for route, query in ((f"{OWN}/notebooks", {}), ("/api/2.0/workspace/export", {"format": "JUPYTER"})):
        assert "/Shared/n:2: the file is not UTF-8" in server.get(route, 400, path="/Shared/n", **query)["message"]
    server.post("/api/2.0/workspace/delete", path="/Shared/n")
