"""A notebook's cells, run one at a time through the server, and what its editor needs beside that."""

import pytest
from conftest import wait_until
from openapi import checked
from serving import OWN

CELL = "/notebooks/sessions/{id}/cell"


def save(server, path, *texts, status=200, **fields):
    cells = [{"text": text} for text in texts]
    return server.post(f"{OWN}/notebooks", status, path=path, cells=cells, overwrite=True, **fields)


class Session:
    def __init__(self, server, path="/n"):
        self.server, self.id = server, checked(server, "POST", "/notebooks/sessions", body={"path": path})["session_id"]

    def start(self, text, number=1, status=200, **parameters):
        checked(
            self.server, "POST", CELL, status, {"text": text, "number": number, "parameters": parameters}, id=self.id
        )

    def look(self, **query):
        return checked(self.server, "GET", CELL, id=self.id, **query)

    def run(self, text, number=1, **parameters):
        self.start(text, number, **parameters)
        return wait_until(lambda: (answer := self.look(wait_ms=5000)) and not answer["running"] and answer)

    def shown(self, text, **options):
        cell = self.run(text, **options)["cell"]
        assert cell["error"] is None, cell["error"]
        return cell["outputs"][-1].get("text") or cell["outputs"][-1]["rows"]


@pytest.fixture
def session(server):
    save(server, "/n", "1")
    return Session(server)


def test_cells_share_their_state_and_a_failure_loses_none(server, session):
    session.run("kept = 20\ndef share(n):\n    return kept // n", 1)
    failed = session.run("\n# two\nshare(0)", 3)
    assert failed["error_place"] == {"cell": 1, "line": 3}
    assert "Cell 3, line 2" in failed["cell"]["error"] and "/n.py" not in failed["cell"]["error"]
    assert session.run("%sql\nSELECT 1,\n nothing", 2)["error_place"] == {"cell": 2, "line": 3}
    session.run("%sql CREATE TEMP VIEW v AS SELECT 4 AS n")
    assert session.shown("%sql SELECT n, :w FROM v", w="x") == [["4", "x"]]
    assert session.shown("share(_sqldf.first().n)") == "5"
    assert session.shown("dbutils.widgets.text('w', 'usual'); dbutils.widgets.get('w')") == "'usual'"
    assert session.run("dbutils.notebook.exit('bye')")["result"] == "bye"
    save(server, "/lib", "extra = 1")
    save(server, "/n", "%run ./lib")
    session.run("%run ./lib")
    assert session.shown("kept + extra") == "21"
    assert "NameError" in Session(server).run("kept")["cell"]["error"]
    assert "WORKER_DIED" in session.run("import os; os._exit(3)")["cell"]["error"]
    assert session.shown("2") == "2"


def test_a_running_cell_shows_its_output_and_ends_with_its_session(rowcall, server, session):
    rowcall("secrets", "put", "s", "k", input="swordfish")
    session.start("import time; print(dbutils.secrets.get('s', 'k')); time.sleep(10**6)")
    assert wait_until(lambda: "".join(each["text"] for each in session.look()["cell"]["outputs"])) == "[REDACTED]\n"
    session.start("1", status=409)
    checked(server, "DELETE", "/notebooks/sessions/{id}", id=session.id)
    session.start("1", status=404)
    Session(server).start("import time; time.sleep(10**6)")  # The server must stop all the same.


def test_another_users_cells_are_confined_even_if_the_saved_ones_are_sql(rowcall, server):
    rowcall("users", "create", "ana")
    token = rowcall.json("tokens", "create", "hers", "--user", "ana")["token"]
    server.token, admins = token, server.token
    save(server, "/Users/ana/n", "SELECT 1", language="SQL")
    session = Session(server, "/Users/ana/n")
    assert session.shown("SELECT current_user()") == [["ana"]]
    assert session.shown(f"%python\nimport os; os.path.exists({str(rowcall.home / 'owner')!r})") == "False"
    server.token = admins
    session.start("1", status=404)
    server.token = token
    rowcall("groups", "create", "team")
    assert session.shown("SELECT 1") == [["1"]]
    rowcall("groups", "add", "team", "ana")
    session.start("SELECT 1", status=404)


def test_only_the_version_that_was_read_is_replaced_or_run(server):
    first = save(server, "/n", "x = 1", "y = 2\n1 / 0")["version"]
    run_id = server.wait(server.post(f"{OWN}/notebooks/run", path="/n", version=first)["run_id"]).run_id
    attempt = server.get(f"{OWN}/runs/{run_id}/tasks/notebook/attempts", places_in_cells=True)["attempt"]
    assert attempt["error_place"] == {"cell": 2, "line": 2} and attempt["error"].startswith("Cell 2, line 2: ")
    save(server, "/n", "theirs", version=first)
    save(server, "/n", "mine", version=first, status=409)
    server.post(f"{OWN}/notebooks/run", 409, path="/n", version=first)


def test_widgets_show_their_defaults(server):
    texts = (
        "dbutils.widgets.text('a', '')\ndbutils.widgets.dropdown(name='b', defaultValue=\"x\", choices=c)",
        "%sql CREATE WIDGET TEXT c DEFAULT 'y'",
        "dbutils.widgets.text('d', e)",
    )
    widgets = checked(server, "POST", "/notebooks/widgets", body={"cells": [{"text": text} for text in texts]})[
        "widgets"
    ]
    assert {each["name"]: each.get("default") for each in widgets} == {"a": "", "b": "x", "c": "y", "d": None}


def test_a_move_takes_permissions_along_and_replaces_nothing(rowcall, server):
    rowcall("users", "create", "ana")
    token = rowcall.json("tokens", "create", "hers", "--user", "ana")["token"]
    save(server, "/a/open/n", "1")
    save(server, "/other", "2")
    folder = server.get("/api/2.0/workspace/get-status", path="/a/open")["object_id"]
    entry = {"user_name": "ana", "permission_level": "CAN_READ"}
    server.call("PATCH", f"/api/2.0/permissions/directories/{folder}", json={"access_control_list": [entry]})
    for path, to, works in (
        ("/a", "/other", False),
        ("/a", "/a/in", False),
        ("/a", "/b/c", True),
        ("/b/c/open/n", "/b/c/open/m.v2", True),
    ):
        assert server.request("POST", f"{OWN}/workspace/move", json={"path": path, "to": to}).ok == works
    save(server, "/a/open/n", "closed")
    server.call("GET", f"{OWN}/notebooks", 403, token=token, params={"path": "/a/open/n"})
    assert (
        server.call("GET", f"{OWN}/notebooks", token=token, params={"path": "/b/c/open/m.v2"})["cells"][0]["text"]
        == "1"
    )


def test_one_of_equal_rows_is_changed_and_no_row_is_all_null(rowcall, server):
    rowcall.sql("CREATE TABLE t AS SELECT * FROM VALUES (1, NULL), (1, NULL), (1, NULL), (2, 'b') t(n, s)")
    route = f"{OWN}/tables/workspace.default.t/rows"
    server.post(route, before=["1", None], after=["1", "a"])
    server.post(route, before=["1", None])
    server.post(route, 400, after=[None, None])
    server.post(route, 400, before=["1", None], after=[None, None])
    assert rowcall.column("SELECT concat(n, coalesce(s, '-')) FROM t ORDER BY 1") == ["1-", "1a", "2b"]
