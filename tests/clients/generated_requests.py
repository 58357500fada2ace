"""Fills a server's home, and runs Schemathesis against it. with_schemathesis.py runs this in a sandbox."""

import json
import os
import subprocess
import sys
from pathlib import Path

from conftest import PATIENCE_SECONDS, Rowcall
from filled_home import EDGE_NUMBERS, EDGE_TEXTS, LOOP, TABLE, FilledHome
from openapi import DOCUMENT, OPERATIONS, prefix_of
from serving import OWN, Server

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
SETTINGS = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", "501"]
"""


def known_values(home):
    """The values that name something in the home, by the field that takes them."""
    paths = ["/Shared/n", "/Shared", "/Shared/new", "/Shared/n/below", "/"]
    principals = ["user@example.com", "readers"]
    return {
        "/sessions/{id}": [home.session],
        "/queries/{id}": [home.query],
        "/statements/{id}": [home.statement],
        "/Users/{id}": [home.user],
        "/Groups/{id}": [home.group],
        "/ServicePrincipals/{id}": [home.robot],
        "/jobs/{id}": [str(home.jobs[0])],
        "/directories/{id}": [str(home.folder)],
        "/tokens/{id}": [home.token],
        "/tables/{name}": [TABLE, "system.rowcall.runs"],
        "/{type}/{name}": [TABLE, "workspace.default", "workspace"],
        **dict.fromkeys(["job_id", "edit_of"], home.jobs),
        **dict.fromkeys(["task_key", "task", "tasks", "only"], ["loop", "lookup", "check"]),
        **dict.fromkeys(["path", "to", "notebook_path", "parent_path", "python_file"], paths),
        **dict.fromkeys(["principal", "user_name", "group_name", "created_by_username"], principals),
        **dict.fromkeys(["statement", "query_text", "text"], ["SELECT :id", f"SELECT * FROM {TABLE}"]),
        **dict.fromkeys(["add", "remove"], ["SELECT", "USE_SCHEMA", "ALL_PRIVILEGES"]),
        "run_id": home.runs,
        "query_id": [home.query],
        "token_id": [home.token],
        "value": [home.user, home.group],
        "table_names": [TABLE],
        "warehouse_id": ["default"],
        "where": ["id=1", "market!=m1"],
        "key": ["id", "market"],
        "sort": ["state", "duration", "input.id"],
        "filter": ['userName sw "u" and active eq true'],
        "update_mask": ["display_name", "query_text,catalog,schema", "*"],
        "permission_level": ["CAN_VIEW", "CAN_READ", "CAN_MANAGE", "IS_OWNER"],
        "inputs": ["[1, 2]", "{{tasks.lookup.output.rows}}"],
        "quartz_cron_expression": ["0 0 0 1 1 ? 2199"],
        "timezone_id": ["UTC"],
        "unit": ["HOURS", "WEEKS"],
        "settings": [{"name": "job", "tasks": LOOP}],
    }


def with_likely_values(node, known, name=None):
    """A schema of the same meaning, from which known and extreme values come more often than chance would have it."""
    if isinstance(node, list):
        return [with_likely_values(each, known, name) for each in node]
    if not isinstance(node, dict):
        return node
    name = node["name"] if "in" in node else name
    parts = {
        key: {field: with_likely_values(it, known, field) for field, it in part.items()}
        if key == "properties"
        else with_likely_values(part, known, name)
        for key, part in node.items()
    }
    kind, edges = {"string": (str, EDGE_TEXTS), "integer": (int, EDGE_NUMBERS), "object": (dict, [])}.get(
        str(node.get("type")), (None, [])
    )
    values = [value for value in known.get(name, []) if type(value) is kind]
    if "minimum" in node or "maximum" in node:
        edges = []
    choices = [{"type": node["type"], "enum": each} for each in (values, edges) if each]
    return {"anyOf": [*choices, parts]} if choices else parts


def document_for(known):
    paths = {}
    for (method, path), operation in OPERATIONS.items():
        here = known | {key[key.rindex("{") + 1 : -1]: it for key, it in known.items() if "{" in key and key in path}
        request = {key: operation[key] for key in ("parameters", "requestBody") if key in operation}
        described = with_likely_values(request, here) | {"responses": operation["responses"]}
        paths.setdefault(prefix_of(operation) + path, {})[method.lower()] = described
    components = DOCUMENT["components"] | {"schemas": dict(DOCUMENT["components"]["schemas"])}
    for name in ("Settings", "Trigger", "Task", "NewPrincipal", "PrincipalPatch", "AccessList"):
        components["schemas"][name] = with_likely_values(components["schemas"][name], known)
    return {"openapi": DOCUMENT["openapi"], "info": DOCUMENT["info"], "paths": paths, "components": components}


def main(program):
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "this must run where there is no network"
    server = Server(Rowcall(Path.cwd()))
    Path("openapi.json").write_text(json.dumps(document_for(known_values(FilledHome(server)))))
    Path("schemathesis.toml").write_text(SETTINGS)
    cases, seed = os.environ.get("ROWCALL_TEST_CASES"), os.environ.get("ROWCALL_TEST_SEED", "1")
    command = [program, "run", "openapi.json", "--url", server.url, "--header", f"Authorization: Bearer {server.token}"]
    command += ["--checks", CHECKS, "--request-timeout", str(PATIENCE_SECONDS), "--max-redirects", "0"]
    command += ["--phases", "coverage,fuzzing" if cases else "fuzzing", "--max-examples", cases or "10", "--seed", seed]
    command += ["--no-shrink", "--generation-database", "none", "--suppress-health-check", "all", "--warnings", "off"]
    # What takes things away comes last, so that the other requests find them.
    takes_away = "^DELETE |/(delete|move|reset)$"
    statuses = [
        subprocess.run([*command, f"--{how}-name-regex", takes_away]).returncode for how in ("exclude", "include")
    ]
    assert statuses == [0, 0]
    assert not server.get(f"{OWN}/session")["read_only"], "the token must have worked to the end"
    server.stop()


if __name__ == "__main__":
    main(sys.argv[1])
