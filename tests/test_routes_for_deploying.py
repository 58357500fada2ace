"""What the Databricks CLI and Airflow rely on. tests/clients has the clients themselves."""

import io
import os
from urllib.parse import quote

import pytest
from conftest import loop, sql_task
from databricks.sdk import errors
from serving import JOBS

DBFS = "/api/2.0/dbfs"
UNITY = "/api/2.1/unity-catalog"


def send_file(server, path, content, overwrite="false"):
    route = "/api/2.0/workspace-files/import-file/" + quote(path, safe="")
    return server.request("POST", route, params={"overwrite": overwrite}, data=content).status_code


def test_a_sent_file_is_kept_as_it_is_and_can_be_a_lock(server):
    path = "Workspace/Users/me/a b+é%.lock"
    assert [send_file(server, path, content) for content in (b"\xff{", b"other")] == [200, 409]
    assert server.sdk().workspace.download("/" + path).read() == b"\xff{"
    assert send_file(server, path, b"", "true") == 200
    assert server.sdk().workspace.download("/" + path).read() == b""
    assert send_file(server, "Workspace/../out", b"") == 400


def test_a_sent_notebook_loses_its_extension(server):
    assert send_file(server, "Shared/n.py", b"# Databricks notebook source\n1") == 200
    found = server.get("/api/2.0/workspace/get-status", path="/Shared/n", return_export_info=True)
    assert (found["object_type"], found["repos_export_format"]) == ("NOTEBOOK", "SOURCE")


def test_oauth_is_refused_by_name(server):
    root = server.call("GET", "/.well-known/databricks-config", token=False)["oidc_endpoint"].removeprefix(server.url)
    assert "OAuth" in server.call("GET", root + "/.well-known/oauth-authorization-server", 501, token=False)["message"]


def test_the_default_catalog_is_that_of_sql(server, rowcall):
    assert [server.sdk().metastores.current().default_catalog_name] == rowcall.column("SELECT current_catalog()")


def test_a_loops_error_gives_its_causes(server):
    run = server.run(server.create_job([loop([1, 0, 0], sql_task("t", "SELECT 1 / :n", {"n": "{{input}}"}))]))
    count, cause = server.sdk().jobs.get_run_output(run.tasks[0].run_id).error.splitlines()[:2]
    assert count == "Of 3 iterations, 2 failed."
    assert cause.startswith("2 iterations failed like #1: ") and "DIVIDE_BY_ZERO" in cause


def test_a_submitted_run_may_have_its_one_task_at_the_top(server):
    task = sql_task("t", "SELECT 1")
    run_id = server.post(f"{JOBS}/runs/submit", sql_task=task["sql_task"], run_name="my é-1")["run_id"]
    assert [(it.task_key, it.state.result_state.value) for it in server.wait(run_id).tasks] == [("my__-1", "SUCCESS")]
    assert "either" in server.post(f"{JOBS}/runs/submit", 400, sql_task=task["sql_task"], tasks=[task])["message"]


def test_settings_come_back_with_databricks_types(server):
    nested = sql_task("t", "SELECT :value", {"value": "1", "concurrency": 2, "on": True}, max_retries="1")
    job_id = server.create_job([loop([1], nested, "2")], timeout_seconds="60", tags={"job_id": "3"})
    settings = server.get(f"{JOBS}/get", job_id=job_id)["settings"]
    assert (settings["timeout_seconds"], settings["tags"]) == (60, {"job_id": "3"})
    for each in (settings["tasks"][0]["for_each_task"], server.run(job_id).tasks[0].for_each_task.as_dict()):
        assert (each["concurrency"], each["task"]["max_retries"]) == (2, 1)
        assert each["task"]["sql_task"]["parameters"] == {"value": "1", "concurrency": "2", "on": "true"}
    given = {"job_id": job_id, "notebook_params": {"value": "007"}, "python_named_params": {"job_id": "010"}}
    caller = server.create_job([{"task_key": "t", "run_job_task": given}])
    assert server.get(f"{JOBS}/get", job_id=caller)["settings"]["tasks"][0]["run_job_task"] == given


def test_comments_properties_and_owners_change(server, rowcall):
    w, odd = server.sdk(), "it's \\ `x`"
    rowcall("users", "create", "ann")
    assert w.catalogs.create("c", properties={odd: odd}).properties == {odd: odd}
    w.schemas.create("s", "c", properties={"a": "1"})
    rowcall.sql("CREATE VOLUME c.s.v; CREATE TABLE c.s.t (n INT); CREATE VIEW c.s.w AS SELECT 1")
    assert w.schemas.update("c.s", properties={"a": "2", "b": odd}).properties == {"a": "2", "b": odd}
    for name in ("catalogs/c", "schemas/c.s", "volumes/c.s.v", "tables/c.s.t", "tables/c.s.w"):
        server.call("PATCH", f"{UNITY}/{name}", 404, json={"comment": odd, "owner": "nobody"})
        assert "comment" not in server.get(f"{UNITY}/{name}")
        changed = server.call("PATCH", f"{UNITY}/{name}", json={"comment": odd, "owner": "ann"})
        assert (changed["comment"], changed["owner"]) == (odd, "ann") and changed == server.get(f"{UNITY}/{name}")
        assert "comment" not in server.call("PATCH", f"{UNITY}/{name}", json={"comment": ""})


def test_what_the_catalog_cannot_keep_is_refused_and_changes_nothing(server):
    w = server.sdk()
    before = w.schemas.create("s", "main", properties={"a": "1"})
    for named, call in {
        "storage_root": lambda: w.schemas.create("t", "main", storage_root="s3://bucket/t"),
        "connection_name": lambda: w.catalogs.create("c", connection_name="other"),
        "renaming": lambda: w.schemas.update("main.s", comment="x", new_name="t"),
        "property 'a'": lambda: w.schemas.update("main.s", comment="x", properties={"b": "1"}),
    }.items():
        with pytest.raises(errors.NotImplemented, match=named):
            call()
    for fields in ({"properties": {}}, {"storage_root": "s3://bucket/t"}):
        server.call("PATCH", f"{UNITY}/schemas/main.s", 501, json=fields)
    assert [it for it in w.schemas.list("main") if it.name != "default"] == [before]


def test_dbfs_holds_what_sql_reads(server, rowcall):
    dbfs, large = server.sdk().dbfs, os.urandom(2_500_000)
    dbfs.upload("/in/large", io.BytesIO(large))
    dbfs.put("/in/a.csv", contents="bgo3Cg==")
    assert dbfs.download("dbfs:/in/large").read() == large
    assert [(it.path, it.file_size) for it in dbfs.list("/in")] == [("/in/a.csv", 4), ("/in/large", len(large))]
    assert rowcall.column("SELECT n FROM read_files('dbfs:/in/a.csv', format => 'csv', header => true)") == [7]
    assert server.post(f"{DBFS}/create", 400, path="/in/a.csv")["error_code"] == "RESOURCE_ALREADY_EXISTS"
    assert server.post(f"{DBFS}/delete", 400, path="/in")["error_code"] == "IO_ERROR"
    server.post(f"{DBFS}/delete", 400, path="/", recursive=True)
    rowcall.sql("CREATE VOLUME v")
    assert (
        "whole volume"
        in server.post(f"{DBFS}/delete", 400, path="/Volumes/workspace/default/v", recursive=True)["message"]
    )
    server.get(f"{DBFS}/read", 400, path="/in/a.csv", offset=5)
    for path in ("/../owner", "file:/etc", "s3://bucket/a", "in"):
        server.get(f"{DBFS}/get-status", 400, path=path)
    dbfs.delete("/in", recursive=True)
    assert not dbfs.exists("/in")


def test_dbfs_follows_a_mapping_and_does_not_delete_across_it(server, rowcall):
    rowcall.write("mine/a", "x")
    rowcall.write("home/rowcall.yml", {"locations": {"dbfs:/data/mine": str(rowcall.folder / "mine")}})
    assert [it.path for it in server.sdk().dbfs.list("/data", recursive=True)] == ["/data/mine/a"]
    assert "mine leads to" in server.post(f"{DBFS}/delete", 501, path="/data", recursive=True)["message"]


def test_an_upload_appears_whole_and_few_may_be_open(server):
    first, second, *_ = (server.post(f"{DBFS}/create", path="/f")["handle"] for _ in range(64))
    assert "limit" in server.post(f"{DBFS}/create", 400, path="/f")["message"]
    server.post(f"{DBFS}/add-block", handle=first, data="YQ==")
    server.get(f"{DBFS}/get-status", 404, path="/f")
    server.post(f"{DBFS}/close", handle=first)
    server.post(f"{DBFS}/close", 404, handle=first)
    server.post(f"{DBFS}/close", 400, handle=second)
    assert server.get(f"{DBFS}/read", path="/f") == {"bytes_read": 1, "data": "YQ=="}
