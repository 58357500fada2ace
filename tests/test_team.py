"""As whom a run acts, and how its grants are found and deployed."""

import json

import notebooks
from conftest import lookup_and_loop, notebook_task, run_job_task, sql_task
from serving import JOBS, OWN

SETUP = """CREATE SCHEMA main.config; CREATE SCHEMA main.sales; CREATE VOLUME main.sales.landing;
CREATE TABLE main.config.markets AS SELECT 'NL' AS market; CREATE TABLE main.sales.totals (market STRING, by STRING)"""
LOAD = sql_task("load", "INSERT INTO main.sales.totals VALUES (:m, current_user())", {"m": "{{input.market}}"})
TASKS = lookup_and_loop("SELECT market FROM main.config.markets", LOAD)


def token_of(rowcall, name, *flags):
    rowcall("users", "create", name, *flags)
    return rowcall.json("tokens", "create", name, "--user", name)["token"]


def test_the_grants_that_a_run_needed_are_enough_and_each_is_needed(rowcall):
    rowcall.sql(SETUP)
    rowcall("users", "create", "loader", "--service")
    code = 'dbutils.fs.put("/Volumes/main/sales/landing/a", "x", True)'
    notebook = notebooks.write(
        rowcall, "work.py", code, "%sql CREATE TABLE main.sales.tmp (n INT); DROP TABLE main.sales.tmp"
    )
    job = rowcall.job([*TASKS, notebook_task("work", notebook)])
    assert "does not have USE SCHEMA on Schema 'main.config'" in rowcall("run", job, "--as", "loader", status=1).stdout
    needed = rowcall.json("grants", "needed", rowcall.json("run", job)["run_id"], "--for", "loader")
    assert needed == [
        f"GRANT {grant} TO `loader`;"
        for grant in (
            "USE CATALOG ON CATALOG `main`",
            "USE SCHEMA ON SCHEMA `main`.`config`",
            "CREATE TABLE, USE SCHEMA ON SCHEMA `main`.`sales`",
            "SELECT ON TABLE `main`.`config`.`markets`",
            "MODIFY, SELECT ON TABLE `main`.`sales`.`totals`",
            "READ VOLUME, WRITE VOLUME ON VOLUME `main`.`sales`.`landing`",
        )
    ]
    rowcall.sql("\n".join(needed))
    rowcall("run", job, "--as", "loader")
    assert "loader" in rowcall.column("SELECT by FROM main.sales.totals")
    assert (
        rowcall.column("SELECT userName FROM (DESCRIBE HISTORY main.sales.totals) ORDER BY version DESC")[0] == "loader"
    )
    for line in needed[1:]:
        rowcall.sql(line.replace("GRANT", "REVOKE").replace(" TO ", " FROM "))
        assert "does not have" in rowcall("run", job, "--as", "loader", status=1).stdout, line
        rowcall.sql(line)


def bundle(rowcall, principal):
    grants = [{"principal": principal, "privileges": ["USE_SCHEMA", "SELECT", "MODIFY"]}]
    schemas = {name: {"catalog_name": "main", "name": name, "grants": grants} for name in ("config", "sales", "new")}
    who = sql_task("who", "SELECT '${workspace.current_user.userName}' AS name")
    settings = {
        "bundle": {"name": "shop"},
        "run_as": {"service_principal_name": principal},
        "permissions": [{"level": "CAN_RUN", "group_name": "analysts"}],
        "resources": {"jobs": {"load": {"name": "load", "tasks": TASKS}, "who": {"tasks": [who]}}, "schemas": schemas},
    }
    rowcall.write("databricks.yml", settings)


def test_a_bundle_with_unknown_principals_runs_with_one_warning(rowcall):
    rowcall.sql(SETUP)
    bundle(rowcall, "somebody")
    [warning] = rowcall.json("run", "load")["warnings"]
    assert "analysts or somebody" in warning
    assert rowcall("deploy").stderr.count("analysts") == 1


def test_a_deployed_bundle_runs_as_its_principal_for_those_whom_it_names(rowcall, server):
    rowcall.sql(SETUP)
    ana, bob = token_of(rowcall, "ana"), token_of(rowcall, "bob")
    rowcall("users", "create", "loader", "--service")
    rowcall("groups", "create", "analysts")
    rowcall("groups", "add", "analysts", "ana")
    rowcall.sql("GRANT CREATE TABLE ON SCHEMA main.sales TO loader")
    bundle(rowcall, "loader")
    rowcall("deploy")
    for schema in ("sales", "new"):
        held = {row["ActionType"] for row in rowcall.sql(f"SHOW GRANTS loader ON SCHEMA main.{schema}")}
        assert held == {"USE SCHEMA", "SELECT", "MODIFY"}
    [job] = server.get(f"{JOBS}/list", name="load")["jobs"]
    request = {"json": {"job_id": job["job_id"]}}
    server.call("POST", f"{JOBS}/run-now", 403, token=bob, **request)
    run_id = server.call("POST", f"{JOBS}/run-now", token=ana, **request)["run_id"]
    assert server.wait(run_id).state.result_state.value == "SUCCESS"
    assert rowcall.column("SELECT by FROM main.sales.totals") == ["loader"]
    seen = {
        name: rowcall.json("sql", "SELECT input FROM system.rowcall.iterations", "--as", name)
        for name in ("ana", "bob")
    }
    assert seen == {"ana": [{"input": '{"market":"NL"}'}], "bob": []}
    assert rowcall.column("SELECT principal FROM system.rowcall.audit WHERE action = 'run.start'") == ["ana"]
    assert rowcall.json("sql", "TABLE system.rowcall.audit", "--as", "bob")[0]["outcome"] == "denied"

    run_id = rowcall.json("run", "who", "--as", "bob")["run_id"]
    assert rowcall.json("logs", run_id, "who")["output"]["rows"] == [{"name": "bob"}]
    settings = json.loads((rowcall.folder / "databricks.yml").read_text())
    rowcall.write("databricks.yml", settings | {"permissions": None})
    rowcall("deploy")
    server.call("POST", f"{JOBS}/run-now", 403, token=ana, **request)
    rowcall("users", "delete", "loader")
    assert "not active" in json.dumps(server.run(job["job_id"]).as_dict())


def test_one_person_runs_a_bundle_whose_run_as_only_databricks_can_look_up(rowcall):
    rowcall.sql(SETUP)
    settings = {
        "variables": {"sp": {"lookup": {"service_principal": "loader"}}},
        "run_as": {"service_principal_name": "${var.sp}"},
    }
    rowcall.write("databricks.yml", settings | {"resources": {"jobs": {"load": {"tasks": TASKS}}}})
    rowcall("run")


def test_a_manager_cannot_shift_a_job_or_an_old_run_to_another_identity(rowcall, server):
    ana = token_of(rowcall, "ana")
    rowcall("users", "create", "bob")
    failing = [sql_task("who", "SELECT raise_error(current_user())")]
    job_id = server.call("POST", f"{JOBS}/create", token=ana, json={"tasks": failing})["job_id"]
    run_id = server.run(job_id).run_id
    server.post(f"{JOBS}/update", job_id=job_id, new_settings={"run_as": {"user_name": "ana"}})
    entries = [
        {"user_name": "bob", "permission_level": "IS_OWNER"},
        {"user_name": "ana", "permission_level": "CAN_MANAGE"},
    ]
    server.call("PUT", f"/api/2.0/permissions/jobs/{job_id}", json={"access_control_list": entries})
    server.call("POST", f"{JOBS}/update", 403, token=ana, json={"job_id": job_id, "fields_to_remove": ["run_as"]})
    server.call("POST", f"{JOBS}/delete", token=ana, json={"job_id": job_id})
    server.call("POST", f"{JOBS}/runs/repair", token=ana, json={"run_id": run_id, "rerun_all_failed_tasks": True})
    assert "] ana" in server.wait(run_id).state.state_message


def test_a_child_has_its_own_identity_and_its_parent_needs_permission(rowcall, server):
    ana = token_of(rowcall, "ana")
    child = server.create_job([sql_task("who", "CREATE TABLE main.default.made AS SELECT 1 AS n")])
    task = run_job_task("call", "") | {"run_job_task": {"job_id": child}}
    parent = server.call("POST", f"{JOBS}/create", token=ana, json={"name": "parent", "tasks": [task]})["job_id"]
    assert "CAN_MANAGE_RUN" in server.run(parent).state.state_message
    entry = {"user_name": "ana", "permission_level": "CAN_MANAGE_RUN"}
    server.call("PATCH", f"/api/2.0/permissions/jobs/{child}", json={"access_control_list": [entry]})
    assert server.run(parent).state.result_state.value == "SUCCESS"


def test_a_job_names_only_the_code_secrets_and_triggers_that_its_maker_may_read(rowcall, server):
    ana = token_of(rowcall, "ana")
    rowcall.sql(SETUP)
    rowcall("secrets", "put", "shop", "key", input="swordfish")
    rowcall("workspace", "import", notebooks.write(rowcall, "closed.py", "%sql SELECT 1"), "/Workspace/closed/n")
    query = server.post("/api/2.0/sql/queries", query={"display_name": "q", "query_text": "SELECT 1"})["id"]
    server.call(
        "POST", f"{OWN}/notebooks", token=ana, json={"path": "/Users/ana/n", "cells": [{"text": "%run ../../closed/n"}]}
    )
    plain = sql_task("t", "SELECT 1")
    for settings in (
        {"tasks": [notebook_task("t", "/Workspace/closed/n")]},
        {"tasks": [notebook_task("t", "/Workspace/Users/ana/n")]},
        {"tasks": [notebook_task("t", rowcall.folder / "closed.py")]},
        {"tasks": [plain | {"sql_task": {"warehouse_id": "w", "file": {"path": "secrets/shop/key"}}}]},
        {"tasks": [plain | {"sql_task": {"warehouse_id": "w", "query": {"query_id": query}}}]},
        {"tasks": [plain], "trigger": {"file_arrival": {"url": "/Volumes/main/sales/landing/"}}},
        {"tasks": [plain], "trigger": {"table_update": {"table_names": ["main.sales.totals"]}}},
    ):
        assert "PERMISSION_DENIED" in server.request("POST", f"{JOBS}/create", ana, json=settings).text, settings
    cluster = {"new_cluster": {"spark_conf": {"my.key": "{{secrets/shop/key}}"}}}
    server.call(
        "POST", f"{OWN}/notebooks", token=ana, json={"path": "/Users/ana/s", "cells": [{"text": "%sql SELECT 1"}]}
    )
    run = server.call(
        "POST", f"{JOBS}/runs/submit", token=ana, json={"tasks": [notebook_task("t", "/Users/ana/s", **cluster)]}
    )
    assert "READ on secret scope shop" in server.wait(run["run_id"]).state.state_message


def test_a_token_of_the_command_line_expires_and_ends_with_its_user(rowcall, server):
    ana = token_of(rowcall, "ana")
    rowcall("tokens", "create", "brief", "--user", "ana", "--days", 2)
    brief = next(token for token in rowcall.json("tokens", "list") if token["name"] == "brief")
    assert round((brief["expiry_time"] - brief["create_time"]) / 86_400_000) == 2
    assert server.call("GET", f"{OWN}/session", token=ana)["user_name"] == "ana"
    rowcall("users", "delete", "ana")
    rowcall("users", "create", "ana")
    server.call("GET", f"{OWN}/session", 401, token=ana)
