"""Every route against every role, and what the routes show to each."""

import base64
import itertools
import json
import re
from dataclasses import dataclass

import pytest
from conftest import Rowcall, lookup_and_loop, sql_task, wait_until
from serving import JOBS, OWN, Server

# Each may do all that those before it may.
ROLES = STRANGER, VIEWER, RUNNER, MANAGER, ADMIN = "stranger", "viewer", "runner", "manager", "admin"
SCIM = "/api/2.0/preview/scim/v2"
PERMISSIONS = "/api/2.0/permissions"
MANAGED = "/api/2.0/token-management"
UNITY = "/api/2.1/unity-catalog"
QUERIES = "/api/2.0/sql/queries"
STATEMENTS = "/api/2.0/sql/statements"
SESSIONS = "/api/2.0/sql/sessions"
WAREHOUSES = "/api/2.0/sql/warehouses"
NESTED = WAREHOUSES + "/{warehouse_id}/sessions"
WORKSPACE = "/api/2.0/workspace"
SECRETS = "/api/2.0/secrets"
DBFS = "/api/2.0/dbfs"
FILES = "/api/2.0/fs/files"
FOLDERS = "/api/2.0/fs/directories"
LOOP = OWN + "/runs/{run_id}/tasks/{task_key}"
VOLUME = "Volumes/shop/sales/files"
SETTINGS = {"name": "job", "tasks": lookup_and_loop("SELECT 1 AS v", sql_task("work", "SELECT 1"))}
NOTEBOOK = {"language": "SQL", "cells": [{"text": "SELECT 1"}]}


def levels(*names):
    return [{"user_name": role, "permission_level": name} for role, name in zip(ROLES[1:4], names, strict=True)]


class Team:
    """A server with a user for each role, and one object of each kind that is shared with them."""

    def __init__(self, rowcall):
        self.rowcall, self.server, self._numbers = rowcall, Server(rowcall), itertools.count()
        self.tokens = {role: self.add_user(role, *["--admin"] * (role == ADMIN)) for role in ROLES}
        reading = "USE CATALOG, USE SCHEMA, SELECT, READ VOLUME"
        rowcall.sql(f"""CREATE CATALOG shop; CREATE SCHEMA shop.sales; CREATE VOLUME shop.sales.files;
            CREATE TABLE shop.sales.markets (name STRING);
            GRANT {reading} ON CATALOG shop TO viewer; GRANT {reading} ON CATALOG shop TO runner;
            GRANT ALL PRIVILEGES ON CATALOG shop TO manager; GRANT MANAGE ON CATALOG shop TO manager;
            GRANT CREATE CATALOG ON METASTORE TO manager;
            GRANT SELECT ON ANY FILE TO viewer; GRANT SELECT ON ANY FILE TO runner;
            GRANT SELECT, MODIFY ON ANY FILE TO manager""")
        self.job = self.new_job()
        self.run = self.new_run()
        self.task_run = self.server.wait(self.run).tasks[0].run_id
        self.query, self.scope, self.file = self.new_query(), self.new_scope(), self.new_file()
        self.notebook = self.new_notebook()
        self.folder = self.server.get(f"{WORKSPACE}/get-status", path="/Team")["object_id"]
        self.share(f"directories/{self.folder}", "CAN_READ", "CAN_RUN", "CAN_MANAGE")

    def add_user(self, name, *flags):
        self.rowcall("users", "create", name, *flags)
        return self.rowcall.json("tokens", "create", name, "--user", name)["token"]

    def get(self, role, path, /, status=200, **query):
        return self.server.call("GET", path, status, token=self.tokens[role], params=query)

    def post(self, role, path, /, status=200, **body):
        return self.server.call("POST", path, status, token=self.tokens[role], json=body)

    def name(self):
        return f"n{next(self._numbers)}"

    def share(self, what, *names):
        self.server.call("PATCH", f"{PERMISSIONS}/{what}", json={"access_control_list": levels(*names)})

    def new_job(self):
        job_id = self.server.create_job(**SETTINGS)
        self.share(f"jobs/{job_id}", "CAN_VIEW", "CAN_MANAGE_RUN", "CAN_MANAGE")
        return job_id

    def new_run(self):
        return self.server.run(self.new_job()).run_id

    def new_query(self):
        query_id = self.server.post(QUERIES, query={"display_name": self.name()})["id"]
        self.share(f"queries/{query_id}", "CAN_VIEW", "CAN_RUN", "CAN_MANAGE")
        return query_id

    def new_scope(self):
        scope = self.name()
        self.server.post(f"{SECRETS}/scopes/create", scope=scope)
        self.server.post(f"{SECRETS}/put", scope=scope, key="key", string_value="a hidden value")
        for role, level in {VIEWER: "READ", RUNNER: "READ", MANAGER: "MANAGE"}.items():
            self.server.post(f"{SECRETS}/acls/put", scope=scope, principal=role, permission=level)
        return scope

    def new_notebook(self):
        path = f"/Team/{self.name()}"
        self.server.post(f"{OWN}/notebooks", path=path, **NOTEBOOK)
        return path

    def new_session(self, role):
        """A stranger can have none, and tries the viewer's."""
        return self.post(VIEWER if role == STRANGER else role, f"{OWN}/notebooks/sessions", path=self.notebook)[
            "session_id"
        ]

    def new_file(self, route=FILES):
        path = f"{VOLUME}/{self.name()}"
        assert self.server.request("PUT", f"{route}/{path}").ok
        return path

    def new_dbfs_file(self):
        path = f"/{self.name()}"
        self.server.post(f"{DBFS}/put", path=path)
        return path

    def new_upload(self, role):
        """Those who can have none try the manager's."""
        return self.post(ADMIN if role == ADMIN else MANAGER, f"{DBFS}/create", path=f"/{self.name()}")["handle"]

    def new_securable(self, kind, parent="", rest=""):
        name = parent + self.name()
        statement = f"CREATE {kind} {name} {rest}"
        if not parent:
            statement += f"; GRANT USE CATALOG, MANAGE ON CATALOG {name} TO manager"
        answer = self.server.post(STATEMENTS, statement=statement, warehouse_id="default", wait_timeout="50s")
        assert answer["status"]["state"] == "SUCCEEDED", answer
        return name

    def principal(self):
        return dict.fromkeys(("userName", "displayName"), self.name())

    def new_principal(self, kind):
        return self.server.post(f"{SCIM}/{kind}", **self.principal())

    def new_token(self, role):
        return self.post(role, "/api/2.0/token/create")["token_info"]["token_id"]

    def new_statement(self, role):
        return self.post(role, STATEMENTS, statement="SELECT 1", warehouse_id="default", wait_timeout="50s")[
            "statement_id"
        ]

    def audited(self, action):
        return self.rowcall.sql(f"SELECT * FROM system.rowcall.audit WHERE action = '{action}'")


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    rowcall = Rowcall(tmp_path_factory.mktemp("team"))
    try:
        made = Team(rowcall)
        yield made
        made.server.stop()
    finally:
        rowcall.close()


def ask(*in_path, **fields):
    return in_path, fields


@dataclass
class Entry:
    least: str
    request: object = lambda t, role: ask()
    allowed: tuple = (200, 204)
    refused: tuple = (403,)


def hidden(least, request):
    """For a securable, which to one who may not see it is not there."""
    return Entry(least, request, refused=(403, 404))


def session_entries(sessions, statements):
    def session(t, role):
        return t.post(role, SESSIONS, warehouse_id="default")["session_id"]

    def under(prefix, request):
        """Puts the warehouse and a session before the request's own parts of the path, as far as `prefix` has them."""

        def whole(t, role):
            in_path, fields = request(t, role)
            return ["default", session(t, role)][: prefix.count("{")] + list(in_path), fields

        return Entry(STRANGER, whole)

    one = under(statements, lambda t, role: ask(t.new_statement(role), 0))
    return {
        f"POST {sessions}": under(sessions, statement),
        f"DELETE {sessions}/{{session_id}}": under(sessions, lambda t, role: ask(session(t, role))),
        f"POST {statements}": under(statements, statement),
        **{f"GET {statements}/{{id}}{rest}": one for rest in ("", "/status", "/result/chunks/{index}")},
        f"DELETE {statements}/{{id}}": one,
        f"POST {statements}/{{id}}/cancel": one,
    }


def principal_entries(kind):
    def one(t, _):
        return ask(t.new_principal(kind)["id"])

    def replacement(t, _):
        made = t.new_principal(kind)
        return ask(made["id"], **made)

    return {
        f"GET {SCIM}/{kind}": Entry(STRANGER),
        f"POST {SCIM}/{kind}": Entry(ADMIN, lambda t, _: ask(**t.principal())),
        f"GET {SCIM}/{kind}/{{id}}": Entry(STRANGER, one),
        f"PUT {SCIM}/{kind}/{{id}}": Entry(ADMIN, replacement),
        f"PATCH {SCIM}/{kind}/{{id}}": Entry(ADMIN, lambda t, _: ask(t.new_principal(kind)["id"], Operations=[])),
        f"DELETE {SCIM}/{kind}/{{id}}": Entry(ADMIN, one),
    }


def permission_entries(kind, attribute):
    def one(t, _):
        return ask(getattr(t, attribute))

    def unchanged(t, _):
        found = t.server.get(f"{PERMISSIONS}/{kind}/{getattr(t, attribute)}")["access_control_list"]
        direct = [entry | held for entry in found for held in entry["all_permissions"] if not held["inherited"]]
        return ask(getattr(t, attribute), access_control_list=direct)

    route = f"{PERMISSIONS}/{kind}/{{id}}"
    return {
        f"GET {route}": Entry(VIEWER, one),
        f"PUT {route}": Entry(MANAGER, unchanged),
        f"PATCH {route}": Entry(MANAGER, unchanged),
        f"GET {route}/permissionLevels": Entry(VIEWER, one),
    }


def of_loop(t, _):
    return ask(t.run, "loop", iteration=0)


def statement(t, _):
    return ask(statement="SELECT 1", warehouse_id="default")


def in_sales(t, _):
    return ask(catalog_name="shop", schema_name="sales", name=t.name())


def markets(t, _):
    return ask("shop.sales.markets")


TABLE = {
    f"GET {OWN}/routes": Entry(STRANGER),
    f"GET {OWN}/metrics": Entry(ADMIN),
    f"POST {OWN}/examples": Entry(ADMIN),
    f"GET {OWN}/session": Entry(STRANGER),
    f"POST {OWN}/session": Entry(STRANGER),
    f"DELETE {OWN}/session": Entry(STRANGER),
    f"POST {OWN}/sql/markers": Entry(STRANGER, lambda t, _: ask(text="SELECT :a")),
    f"POST {OWN}/notebooks/widgets": Entry(STRANGER, lambda t, _: ask(**NOTEBOOK)),
    f"POST {OWN}/export/yaml": Entry(STRANGER, lambda t, _: ask(settings=SETTINGS)),
    f"POST {OWN}/export/csv": Entry(STRANGER),
    # Principals, tokens and permissions
    f"GET {SCIM}/Me": Entry(STRANGER),
    **principal_entries("Users"),
    **principal_entries("Groups"),
    **principal_entries("ServicePrincipals"),
    "POST /api/2.0/token/create": Entry(STRANGER),
    "GET /api/2.0/token/list": Entry(STRANGER),
    "POST /api/2.0/token/delete": Entry(STRANGER, lambda t, role: ask(token_id=t.new_token(role))),
    f"POST {MANAGED}/on-behalf-of/tokens": Entry(
        ADMIN, lambda t, _: ask(application_id=t.new_principal("ServicePrincipals")["applicationId"])
    ),
    f"GET {MANAGED}/tokens": Entry(ADMIN),
    f"GET {MANAGED}/tokens/{{id}}": Entry(ADMIN, lambda t, _: ask(t.new_token(VIEWER))),
    f"DELETE {MANAGED}/tokens/{{id}}": Entry(ADMIN, lambda t, _: ask(t.new_token(VIEWER))),
    f"POST {OWN}/tokens": Entry(ADMIN, lambda t, role: ask(user_name=role)),
    **permission_entries("jobs", "job"),
    **permission_entries("directories", "folder"),
    **permission_entries("queries", "query"),
    # Jobs
    f"POST {JOBS}/create": Entry(STRANGER, lambda t, _: ask(**SETTINGS)),
    f"GET {JOBS}/list": Entry(STRANGER),
    f"GET {JOBS}/get": Entry(VIEWER, lambda t, _: ask(job_id=t.job)),
    f"POST {JOBS}/run-now": Entry(RUNNER, lambda t, _: ask(job_id=t.job)),
    # A manager who is not the job's identity must make it run as themselves to change it.
    f"POST {JOBS}/reset": Entry(
        MANAGER, lambda t, role: ask(job_id=t.new_job(), new_settings=SETTINGS | {"run_as": {"user_name": role}})
    ),
    f"POST {JOBS}/update": Entry(
        MANAGER, lambda t, role: ask(job_id=t.new_job(), new_settings={"run_as": {"user_name": role}})
    ),
    f"POST {JOBS}/delete": Entry(MANAGER, lambda t, _: ask(job_id=t.new_job())),
    f"GET {OWN}/jobs/{{job_id}}/history": Entry(VIEWER, lambda t, _: ask(t.server.wait(t.run).job_id, where="v=1")),
    f"GET {OWN}/jobs/{{job_id}}/grid": Entry(VIEWER, lambda t, _: ask(t.server.wait(t.run).job_id)),
    f"POST {OWN}/validate": Entry(
        MANAGER, lambda t, role: ask(settings=SETTINGS | {"run_as": {"user_name": role}}, edit_of=t.job)
    ),
    f"POST {OWN}/plan": Entry(RUNNER, lambda t, _: ask(job_id=t.job)),
    # Runs
    f"POST {JOBS}/runs/submit": Entry(STRANGER, lambda t, _: ask(tasks=SETTINGS["tasks"])),
    f"GET {JOBS}/runs/list": Entry(STRANGER),
    f"GET {JOBS}/runs/get": Entry(VIEWER, lambda t, _: ask(run_id=t.run)),
    f"GET {JOBS}/runs/get-output": Entry(VIEWER, lambda t, _: ask(run_id=t.task_run)),
    f"POST {JOBS}/runs/cancel": Entry(RUNNER, lambda t, _: ask(run_id=t.task_run)),
    f"POST {JOBS}/runs/cancel-all": Entry(RUNNER, lambda t, _: ask(job_id=t.job)),
    f"POST {JOBS}/runs/repair": Entry(RUNNER, lambda t, _: ask(run_id=t.new_run(), rerun_tasks=["loop"])),
    f"POST {JOBS}/runs/delete": Entry(MANAGER, lambda t, _: ask(run_id=t.new_run())),
    # Where Python cannot be confined, a notebook is refused for that reason instead.
    f"POST {OWN}/notebooks/run": Entry(VIEWER, lambda t, _: ask(path="/Workspace" + t.notebook), (200, 400)),
    f"GET {OWN}/runs": Entry(STRANGER),
    f"GET {OWN}/recent-runs": Entry(STRANGER, lambda t, _: ask(job_id=t.job)),
    f"GET {OWN}/runs/{{run_id}}/progress": Entry(VIEWER, lambda t, _: ask(t.run)),
    **{
        f"GET {LOOP}/{name}": Entry(VIEWER, of_loop)
        for name in ("iterations", "iterations.csv", "neighbours", "errors", "attempts", "timeline")
    },
    f"POST {OWN}/runs/{{run_id}}/repair": Entry(RUNNER, lambda t, _: ask(t.run, dry_run=True)),
    f"POST {OWN}/runs/{{run_id}}/resume": Entry(RUNNER, lambda t, _: ask(t.run), (200, 400)),
    f"POST {OWN}/runs/{{run_id}}/undo": Entry(ADMIN, lambda t, _: ask(t.run, dry_run=True)),
    # SQL
    f"POST {QUERIES}": Entry(STRANGER),
    f"GET {QUERIES}": Entry(STRANGER),
    f"GET {QUERIES}/{{id}}": Entry(VIEWER, lambda t, _: ask(t.query)),
    f"PATCH {QUERIES}/{{id}}": Entry(MANAGER, lambda t, _: ask(t.query, update_mask="query_text")),
    f"DELETE {QUERIES}/{{id}}": Entry(MANAGER, lambda t, _: ask(t.new_query())),
    f"POST {STATEMENTS}/": Entry(STRANGER, statement),
    f"POST {SESSIONS}/": Entry(STRANGER, statement),
    **session_entries(SESSIONS, STATEMENTS),
    **session_entries(NESTED, NESTED + "/{session_id}/statements"),
    "GET /api/2.0/connector-service/feature-flags/{driver...}": Entry(STRANGER, lambda t, _: ask("PYTHON/4")),
    # The body is read once the caller is admitted, and is no Thrift.
    "POST /sql/1.0/warehouses/{id}": Entry(STRANGER, lambda t, _: ask("default"), allowed=(400,)),
    "POST /sql/1.0/endpoints/{id}": Entry(STRANGER, lambda t, _: ask("default"), allowed=(400,)),
    "POST /sql/protocolv1/o/{workspace}/{id}": Entry(STRANGER, lambda t, _: ask(0, "default"), allowed=(400,)),
    f"GET {WAREHOUSES}": Entry(STRANGER),
    f"POST {WAREHOUSES}": Entry(ADMIN),
    f"GET {WAREHOUSES}/{{id}}": Entry(STRANGER, lambda t, _: ask("default")),
    f"DELETE {WAREHOUSES}/{{id}}": Entry(ADMIN, lambda t, _: ask("spare")),
    **{
        f"POST {WAREHOUSES}/{{id}}/{verb}": Entry(ADMIN, lambda t, _: ask("spare"))
        for verb in ("start", "edit", "stop")
    },
    # The catalog
    f"GET {UNITY}/current-metastore-assignment": Entry(STRANGER),
    **{
        f"PATCH {UNITY}/{kind}/{{name}}": hidden(MANAGER, lambda t, _, name=name: ask(name, comment=t.name()))
        for kind, name in {
            "catalogs": "shop",
            "schemas": "shop.sales",
            "tables": "shop.sales.markets",
            "volumes": "shop.sales.files",
        }.items()
    },
    f"GET {UNITY}/catalogs": Entry(STRANGER),
    f"POST {UNITY}/catalogs": Entry(MANAGER, lambda t, _: ask(name=t.name())),
    f"GET {UNITY}/catalogs/{{name}}": hidden(VIEWER, lambda t, _: ask("shop")),
    f"DELETE {UNITY}/catalogs/{{name}}": hidden(MANAGER, lambda t, _: ask(t.new_securable("CATALOG"), force=True)),
    f"GET {UNITY}/schemas": hidden(VIEWER, in_sales),
    f"POST {UNITY}/schemas": hidden(MANAGER, in_sales),
    f"GET {UNITY}/schemas/{{name}}": hidden(VIEWER, lambda t, _: ask("shop.sales")),
    f"DELETE {UNITY}/schemas/{{name}}": hidden(MANAGER, lambda t, _: ask(t.new_securable("SCHEMA", "shop."))),
    f"GET {UNITY}/tables": hidden(VIEWER, in_sales),
    f"GET {UNITY}/tables/{{name}}": hidden(VIEWER, markets),
    f"GET {UNITY}/tables/{{name}}/exists": Entry(STRANGER, markets),
    f"DELETE {UNITY}/tables/{{name}}": hidden(
        MANAGER, lambda t, _: ask(t.new_securable("TABLE", "shop.sales.", "(n INT)"))
    ),
    f"GET {UNITY}/volumes": hidden(VIEWER, in_sales),
    f"POST {UNITY}/volumes": hidden(MANAGER, in_sales),
    f"GET {UNITY}/volumes/{{name}}": hidden(VIEWER, lambda t, _: ask("shop.sales.files")),
    f"DELETE {UNITY}/volumes/{{name}}": hidden(MANAGER, lambda t, _: ask(t.new_securable("VOLUME", "shop.sales."))),
    f"GET {UNITY}/permissions/{{type}}/{{name}}": hidden(VIEWER, lambda t, _: ask("schema", "shop.sales")),
    f"GET {UNITY}/effective-permissions/{{type}}/{{name}}": hidden(VIEWER, lambda t, _: ask("schema", "shop.sales")),
    f"PATCH {UNITY}/permissions/{{type}}/{{name}}": hidden(
        MANAGER, lambda t, _: ask("schema", "shop.sales", changes=[{"principal": VIEWER, "add": ["SELECT"]}])
    ),
    f"GET {OWN}/catalog": Entry(STRANGER),
    f"GET {OWN}/tables/{{name}}": hidden(VIEWER, markets),
    f"GET {OWN}/tables/{{name}}/rows": hidden(VIEWER, markets),
    f"POST {OWN}/tables/{{name}}/rows": hidden(MANAGER, lambda t, _: ask("shop.sales.markets", after=[t.name()])),
    # The workspace, volumes and secrets
    f"POST {WORKSPACE}/import": Entry(MANAGER, lambda t, _: ask(path=f"/Team/{t.name()}", format="RAW")),
    f"POST {WORKSPACE}-files/import-file/{{path...}}": Entry(MANAGER, lambda t, _: ask(f"Team/{t.name()}")),
    f"GET {WORKSPACE}/export": Entry(VIEWER, lambda t, _: ask(path=t.notebook)),
    f"GET {WORKSPACE}/list": Entry(VIEWER, lambda t, _: ask(path="/Team")),
    f"GET {WORKSPACE}/get-status": Entry(VIEWER, lambda t, _: ask(path=t.notebook)),
    f"POST {WORKSPACE}/mkdirs": Entry(MANAGER, lambda t, _: ask(path=f"/Team/{t.name()}")),
    f"POST {WORKSPACE}/delete": Entry(MANAGER, lambda t, _: ask(path=t.new_notebook())),
    f"POST {OWN}/notebooks/sessions": Entry(VIEWER, lambda t, _: ask(path=t.notebook), refused=(400, 403)),
    f"DELETE {OWN}/notebooks/sessions/{{id}}": Entry(VIEWER, lambda t, role: ask(t.new_session(role)), refused=(404,)),
    f"GET {OWN}/notebooks/sessions/{{id}}/cell": Entry(
        VIEWER, lambda t, role: ask(t.new_session(role)), refused=(404,)
    ),
    f"POST {OWN}/notebooks/sessions/{{id}}/cell": Entry(
        VIEWER, lambda t, role: ask(t.new_session(role), text="SELECT 1", number=1), refused=(404,)
    ),
    f"POST {OWN}/workspace/move": Entry(MANAGER, lambda t, _: ask(path=t.new_notebook(), to=f"/Team/{t.name()}")),
    f"GET {OWN}/notebooks": Entry(VIEWER, lambda t, _: ask(path=t.notebook)),
    f"POST {OWN}/notebooks": Entry(MANAGER, lambda t, _: ask(path=f"/Team/{t.name()}", **NOTEBOOK)),
    f"GET {FILES}/{{path...}}": Entry(VIEWER, lambda t, _: ask(t.file)),
    f"PUT {FILES}/{{path...}}": Entry(MANAGER, lambda t, _: ask(t.file)),
    f"POST {FILES}/{{path...}}": Entry(MANAGER, lambda t, _: ask(t.file), (501,)),
    f"DELETE {FILES}/{{path...}}": Entry(MANAGER, lambda t, _: ask(t.new_file())),
    f"GET {FOLDERS}/{{path...}}": Entry(VIEWER, lambda t, _: ask(VOLUME)),
    f"HEAD {FOLDERS}/{{path...}}": Entry(VIEWER, lambda t, _: ask(VOLUME)),
    f"PUT {FOLDERS}/{{path...}}": Entry(MANAGER, lambda t, _: ask(f"{VOLUME}/{t.name()}")),
    f"DELETE {FOLDERS}/{{path...}}": Entry(MANAGER, lambda t, _: ask(t.new_file(FOLDERS))),
    **{
        f"GET {DBFS}/{verb}": Entry(VIEWER, lambda t, _: ask(path=t.new_dbfs_file()))
        for verb in ("get-status", "list", "read")
    },
    **{
        f"POST {DBFS}/{verb}": Entry(MANAGER, lambda t, _: ask(path=f"/{t.name()}"))
        for verb in ("put", "create", "mkdirs")
    },
    **{
        f"POST {DBFS}/{verb}": Entry(MANAGER, lambda t, role: ask(handle=t.new_upload(role)), refused=(404,))
        for verb in ("add-block", "close")
    },
    f"POST {DBFS}/delete": Entry(MANAGER, lambda t, _: ask(path=t.new_dbfs_file())),
    f"POST {SECRETS}/scopes/create": Entry(STRANGER, lambda t, _: ask(scope=t.name())),
    f"GET {SECRETS}/scopes/list": Entry(STRANGER),
    f"POST {SECRETS}/scopes/delete": Entry(MANAGER, lambda t, _: ask(scope=t.new_scope())),
    f"GET {SECRETS}/list": Entry(VIEWER, lambda t, _: ask(scope=t.scope)),
    f"GET {SECRETS}/get": Entry(VIEWER, lambda t, _: ask(scope=t.scope.upper(), key="key")),
    f"POST {SECRETS}/put": Entry(MANAGER, lambda t, _: ask(scope=t.scope, key="other", string_value="x")),
    f"POST {SECRETS}/delete": Entry(MANAGER, lambda t, _: ask(scope=t.new_scope(), key="key")),
    f"POST {SECRETS}/acls/put": Entry(MANAGER, lambda t, _: ask(scope=t.scope, principal=VIEWER, permission="READ")),
    f"POST {SECRETS}/acls/delete": Entry(MANAGER, lambda t, _: ask(scope=t.new_scope(), principal=VIEWER)),
    f"GET {SECRETS}/acls/get": Entry(MANAGER, lambda t, _: ask(scope=t.scope, principal=VIEWER)),
    f"GET {SECRETS}/acls/list": Entry(MANAGER, lambda t, _: ask(scope=t.scope)),
}


def test_each_route_that_needs_a_token_has_an_entry(team):
    routes = team.server.get(f"{OWN}/routes")["routes"]
    assert {f"{route['method']} {route['path']}" for route in routes if route["access"] != "open"} == set(TABLE)


def test_each_route_admits_just_its_roles(team):
    wrong = []
    for (route, entry), role in itertools.product(TABLE.items(), ROLES):
        method, path = route.split()
        in_path, fields = entry.request(team, role)
        path = re.sub(r"{[^}]+}", "{}", path).format(*in_path)
        options = {"params" if method in ("GET", "HEAD", "DELETE") else "json": fields}
        response = team.server.request(method, path, team.tokens[role], **options)
        if response.status_code not in (
            entry.allowed if ROLES.index(role) >= ROLES.index(entry.least) else entry.refused
        ):
            wrong.append(f"{role}: {route}: {response.status_code} {response.text[:200]}")
    assert not wrong, "\n".join(wrong)


def test_lists_hold_only_what_may_be_viewed(team):
    team.tokens["newcomer"] = team.add_user("newcomer")
    job_id = team.server.wait(team.run).job_id

    def lists(role):
        return [
            team.get(role, f"{JOBS}/list")["jobs"],
            team.get(role, f"{JOBS}/runs/list")["runs"],
            team.get(role, f"{JOBS}/runs/list", job_id=job_id)["runs"],
            team.get(role, f"{OWN}/runs")["runs"],
            team.get(role, f"{OWN}/recent-runs", job_id=job_id)["runs"],
            team.get(role, QUERIES, page_size=1)["results"],
            [it for it in team.get(role, f"{SECRETS}/scopes/list")["scopes"] if it["name"] == team.scope],
            [it for it in team.get(role, f"{UNITY}/catalogs")["catalogs"] if it["name"] == "shop"],
            [it for it in team.get(role, f"{OWN}/catalog")["catalogs"] if it["name"] == "shop"],
            [it for it in team.get(role, f"{WORKSPACE}/list", path="/")["objects"] if it["path"] == "/Team"],
            team.get(role, f"{UNITY}/tables/shop.sales.markets/exists")["table_exists"],
        ]

    assert all(lists(VIEWER)) and not any(lists("newcomer"))


def test_a_job_and_its_run_name_their_people(team):
    job_id = team.post(MANAGER, f"{JOBS}/create", **SETTINGS, access_control_list=levels(*["CAN_MANAGE_RUN"] * 3)[:2])[
        "job_id"
    ]
    job = team.get(RUNNER, f"{JOBS}/get", job_id=job_id)
    assert (job["creator_user_name"], job["run_as_user_name"]) == (MANAGER, MANAGER)
    assert job["permission_level"] == "CAN_MANAGE_RUN" and "access_control_list" not in job["settings"]
    run_id = team.post(RUNNER, f"{JOBS}/run-now", job_id=job_id)["run_id"]
    run = team.get(RUNNER, f"{JOBS}/runs/get", run_id=run_id)
    assert (run["creator_user_name"], run["run_as_user_name"]) == (RUNNER, MANAGER)
    assert [team.get(role, f"{OWN}/session")["is_admin"] for role in (MANAGER, ADMIN)] == [False, True]


def test_settings_cannot_borrow_an_identity(team):
    settings = SETTINGS | {"run_as": {"user_name": ADMIN}}
    for route in ("create", "runs/submit"):
        team.post(VIEWER, f"{JOBS}/{route}", 403, **settings)
    for route in ("validate", "plan"):
        team.post(VIEWER, f"{OWN}/{route}", 403, settings=settings)
    team.post(RUNNER, f"{OWN}/plan", 403, settings=SETTINGS, edit_of=team.job)
    team.post(MANAGER, f"{JOBS}/runs/cancel-all", 403, all_queued_runs=True)


def test_statements_and_idempotency_tokens_are_each_persons_own(team):
    statement_id = team.new_statement(VIEWER)
    team.get(RUNNER, f"{STATEMENTS}/{statement_id}", 403)
    team.get(RUNNER, f"{STATEMENTS}/{statement_id}/result/chunks/0", 403)
    team.post(RUNNER, f"{STATEMENTS}/{statement_id}/cancel", 403)
    request = {"tasks": SETTINGS["tasks"], "idempotency_token": "once"}
    first, again, other = (team.post(role, f"{JOBS}/runs/submit", **request) for role in (VIEWER, VIEWER, RUNNER))
    assert first == again != other


def test_a_table_is_read_only_without_modify(team):
    found = [team.get(role, f"{OWN}/tables/shop.sales.markets")["read_only"] for role in (VIEWER, MANAGER)]
    assert found == [True, False]


def test_a_cluster_is_for_administrators(team):
    team.rowcall.write("rowcall.yml", {"warehouses": {"big": {"address": "sc://127.0.0.1:15002"}}})
    try:
        listed = {role: [it["id"] for it in team.get(role, WAREHOUSES)["warehouses"]] for role in (MANAGER, ADMIN)}
        assert "big" in listed[ADMIN] and "big" not in listed[MANAGER]
        team.get(MANAGER, f"{WAREHOUSES}/big", 403)
        team.get(MANAGER, f"{OWN}/catalog", 403, warehouse_id="big")
        team.post(MANAGER, STATEMENTS, 403, statement="SELECT 1", warehouse_id="big")
    finally:
        (team.rowcall.folder / "rowcall.yml").unlink()


def test_a_home_folder_is_there_from_the_start_and_private(team):
    team.tokens["ann"] = team.add_user("ann")

    def listed(role, path):
        return [it["path"] for it in team.get(role, f"{WORKSPACE}/list", path=path)["objects"]]

    assert "/Users" in listed("ann", "/")
    assert (listed("ann", "/Users"), listed("ann", "/Users/ann")) == (["/Users/ann"], [])
    # Both would be kept as /Users/ann.py, which is outside her folder.
    team.post("ann", f"{OWN}/notebooks", 403, path="/Users/ann", **NOTEBOOK)
    content = base64.b64encode(b"# Databricks notebook source\n1").decode()
    team.post("ann", f"{WORKSPACE}/import", 403, path="/Users/ann/..py", format="AUTO", content=content)
    team.post("ann", f"{OWN}/notebooks", path="/Users/ann/open/n", **NOTEBOOK)
    team.post("ann", f"{OWN}/notebooks", path="/Users/ann/closed", **NOTEBOOK)
    team.get(VIEWER, f"{WORKSPACE}/list", 403, path="/Users/ann")
    form = {"path": (None, "/Users/ann/f"), "format": (None, "RAW"), "content": b"x"}
    team.server.call("POST", f"{WORKSPACE}/import?path=/Users/viewer/f", 403, token=team.tokens[VIEWER], files=form)

    folder = team.get("ann", f"{WORKSPACE}/get-status", path="/Users/ann/open")["object_id"]
    team.share(f"directories/{folder}", "CAN_READ", "CAN_READ", "CAN_READ")
    assert listed(VIEWER, "/Users/ann") == ["/Users/ann/open"]
    team.get(VIEWER, f"{WORKSPACE}/list", 403, path="/Users/ann/closed")
    team.post("ann", f"{WORKSPACE}/delete", path="/Users/ann/open", recursive=True)
    team.post("ann", f"{WORKSPACE}/mkdirs", path="/Users/ann/open")
    team.get(VIEWER, f"{WORKSPACE}/list", 403, path="/Users/ann/open")


def test_a_token_ends_and_cannot_make_a_stronger_one(team):
    def make(**options):
        made = team.server.post(f"{OWN}/tokens", user_name=VIEWER, **options)
        team.tokens["made"] = made["token_value"]
        return made["token_info"]

    make(read_only=True)
    team.post("made", "/api/2.0/token/create", 403)
    info = make(lifetime_seconds=3600)
    team.post("made", "/api/2.0/token/create", 403, lifetime_seconds=7200)
    assert team.post("made", "/api/2.0/token/create")["token_info"]["expiry_time"] == info["expiry_time"]
    team.post(RUNNER, "/api/2.0/token/delete", 404, token_id=info["token_id"])
    make(lifetime_seconds=1)
    wait_until(lambda: team.server.request("GET", f"{OWN}/session", team.tokens["made"]).status_code == 401)


def test_refusals_and_changes_are_audited_without_secrets(team):
    team.get(STRANGER, f"{OWN}/metrics", 403)
    team.post(MANAGER, f"{OWN}/tables/shop.sales.markets/rows", after=["Lisbon"])
    assert f"GET {OWN}/metrics" in json.dumps(team.audited("request"))
    assert "Lisbon" in json.dumps(team.audited("table.edit_row"))
    assert all(team.audited(f"{kind}.change") for kind in ("workspace", "query", "secret", "file"))
    assert "a hidden value" not in json.dumps(team.audited("secret.change"))
