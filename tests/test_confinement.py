"""What the Python of a user who is no administrator can and cannot reach."""

import json
import subprocess

import notebooks
import pytest
from conftest import BINARY, is_alive, loop, notebook_task, wait_until
from serving import JOBS, OWN
from wheels import write_wheel

SETUP = """CREATE SCHEMA main.s; CREATE VOLUME main.s.open; CREATE VOLUME main.s.shown; CREATE VOLUME main.s.closed;
CREATE TABLE main.s.pay AS SELECT 4711 AS amount; GRANT USE SCHEMA, CREATE TABLE ON SCHEMA main.s TO ana;
GRANT READ VOLUME, WRITE VOLUME ON VOLUME main.s.open TO ana; GRANT READ VOLUME ON VOLUME main.s.shown TO ana"""


@pytest.fixture(autouse=True)
def team(rowcall):
    if subprocess.run(["unshare", "--user", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine denies user namespaces")
    rowcall("users", "create", "ana")
    rowcall.sql(SETUP)
    for volume in ("open", "shown", "closed"):
        rowcall.write(f"home/volumes/main/s/{volume}/in/a.json", {"from": volume})
    rowcall("secrets", "put", "shop", "key", input="swordfish")


def job_of(rowcall, *cells, **settings):
    """In a folder of its own, which is all that it should see of the test's."""
    notebooks.write(rowcall, "project/work.py", notebooks.RAISES, *cells)
    return rowcall.job([notebook_task("work", "work.py", **settings)], "project/job")


def run(rowcall, *cells, state="SUCCESS", **settings):
    run_id = rowcall.json("run", job_of(rowcall, *cells, **settings), "--as", "ana", status=None, env={"HIDDEN": "1"})[
        "run_id"
    ]
    attempt = rowcall.json("logs", run_id, "work")
    assert attempt["state"] == state, rowcall("logs", run_id, "work").stdout
    return attempt


def test_it_sees_its_code_and_volumes_and_nothing_else_of_the_server(rowcall, server):
    rowcall.write("project/helper.py", "NAME = 'helper'")
    socket = (rowcall.home / "owner").read_text().strip("\0\n ")
    code = f"""import glob, os, helper
assert "HIDDEN" not in os.environ and "ROWCALL_HOME" not in os.environ
home = {str(rowcall.home)!r}
assert sorted(os.listdir(home)) == ["cache", "volumes"]
assert not os.path.exists({socket!r}) and not os.path.exists({str(server.log_file)!r})
assert sorted(os.listdir("/Volumes/main/s")) == ["open", "shown"]
assert not any(b"serve" in open(name, "rb").read().split(b"\\0") for name in glob.glob("/proc/*/cmdline"))
assert "ProcessLookupError" in raises(os.kill, {server.process.pid}, 0)
for path in ("/Volumes/main/s/shown/x", "/Volumes/main/s/x", home + "/rowcall.yml", "x", os.__file__):
    assert "Read-only" in raises(open, path, "a"), path
open("/tmp/x", "w").write(open("/Volumes/main/s/shown/in/a.json").read())
dbutils.fs.cp("file:/tmp/x", "/Volumes/main/s/open/copy")
print(spark.sql("SELECT current_user()").first()[0])"""
    assert (
        run(rowcall, code, "%sh grep CapEff /proc/self/status")["output"]["stdout"]
        == "ana\nCapEff:\t0000000000000000\n"
    )
    assert "shown" in (rowcall.home / "volumes/main/s/open/copy").read_text()


def test_the_server_does_nothing_more_on_its_behalf(rowcall):
    rowcall.write("home/dbfs/data/a.txt", "in DBFS")
    closed = rowcall.folder / notebooks.write(rowcall, "closed.py", "print('closed')")
    code = f"""import os
home = {str(rowcall.home)!r}
os.symlink(home + "/secrets/shop", "/Volumes/main/s/open/link")
for lack, call in [
    ("SELECT on Table", lambda: spark.table("main.s.pay").collect()),
    ("READ VOLUME", lambda: spark.read.json("/Volumes/main/s/closed/in").collect()),
    ("READ VOLUME", lambda: dbutils.fs.ls("/Volumes/main/s/closed")),
    ("WRITE VOLUME", lambda: dbutils.fs.put("/Volumes/main/s/shown/x", "x")),
    ("WRITE VOLUME", lambda: spark.range(1).write.parquet("/Volumes/main/s/shown/x")),
    ("ANY FILE", lambda: dbutils.fs.head("dbfs:/data/a.txt")),
    ("ANY FILE", lambda: spark.read.text(home + "/secrets/shop/key").collect()),
    ("administrator", lambda: spark.read.text("file:" + home + "/secrets/shop/key").collect()),
    ("link", lambda: spark.read.text("/Volumes/main/s/open/link/key").collect()),
    ("READ on secret scope", lambda: dbutils.secrets.get("shop", "key")),
    ("administrator", lambda: dbutils.fs.mount("s3://a", "/mnt/a")),
    ("finds no notebook", lambda: dbutils.notebook.run({str(closed)!r}, 0)),
]:
    assert lack in raises(call), raises(call)
assert dbutils.secrets.listScopes() == []"""
    run(rowcall, code)
    rowcall.sql("GRANT SELECT ON ANY FILE TO ana")
    code = f"""print(dbutils.fs.head("/data/a.txt"))
path = {str(rowcall.home / "secrets/shop/key")!r}
assert "FileNotFound" in raises(dbutils.fs.head, path)
assert "administrator" in raises(lambda: spark.read.text(path).collect())"""
    assert run(rowcall, code)["output"]["stdout"] == "in DBFS\n"


def test_a_new_volume_is_reached_through_the_server(rowcall):
    rowcall.sql("GRANT CREATE VOLUME ON SCHEMA main.s TO ana")
    run(rowcall, "%sql CREATE VOLUME main.s.new", 'dbutils.fs.put("/Volumes/main/s/new/a", "kept")')
    assert (rowcall.home / "volumes/main/s/new/a").read_text() == "kept"


def test_a_stream_needs_its_source_and_its_checkpoint(rowcall):
    def stream(source, mark):
        return f"""rows = spark.readStream.format("cloudFiles").option("cloudFiles.format", "json")
rows = rows.option("multiLine", True)
rows = rows.option("cloudFiles.schemaLocation", "/Volumes/main/s/open/schema").load("/Volumes/main/s/{source}/in")
writer = rows.select("from").writeStream.option("checkpointLocation", "/Volumes/main/s/{mark}")
writer.trigger(availableNow=True).toTable("main.s.loaded")"""

    assert "READ VOLUME" in run(rowcall, stream("closed", "open/mark"), state="FAILED")["error"]
    assert "WRITE VOLUME" in run(rowcall, stream("shown", "shown/mark"), state="FAILED")["error"]
    run(rowcall, stream("shown", "open/mark"))
    assert rowcall.column("TABLE main.s.loaded") == ["shown"]
    copy = 'dbutils.fs.cp("/Volumes/main/s/open/mark", "/Volumes/main/s/open/copy", True)'
    assert "copied or moved" in run(rowcall, copy, stream("shown", "open/copy"), state="FAILED")["error"]


def test_its_libraries_are_installed_apart_from_everyone_elses(rowcall):
    wheel = write_wheel(rowcall, "WORD = 'hello'", folder="project")
    attempt = run(rowcall, "import greeter; print(greeter.WORD, greeter.__file__)", libraries=[{"whl": wheel}])
    assert attempt["output"]["stdout"].startswith(f"hello {rowcall.home}/cache/libraries-")
    error = run(rowcall, f"%pip install --no-index -r {rowcall.home}/secrets/shop/key", state="FAILED")["error"]
    assert "matches no file" in error


def test_nothing_in_the_workspace_is_built(rowcall, server):
    token = rowcall.json("tokens", "create", "laptop", "--user", "ana")["token"]
    rowcall.write("home/workspace/Users/ana/p/setup.py", "")
    rowcall.notebook("home/workspace/Users/ana/n.py", "1")
    for folder in ("/Workspace", "workspace"):
        task = notebook_task(
            "t", "/Users/ana/n", libraries=[{"whl": f"{folder}/Users/ana/p/dist/p-1-py3-none-any.whl"}]
        )
        answer = server.request("POST", f"{JOBS}/runs/submit", token, json={"tasks": [task]})
        said = server.wait(answer.json()["run_id"]).state.state_message if answer.ok else answer.text
        assert "LIBRARY_NOT_FOUND" in said or "CAN_READ" in said


def test_masking_neither_tells_nor_blanks_another_persons_words(rowcall, server):
    token = rowcall.json("tokens", "create", "laptop", "--user", "ana")["token"]
    for route, body in (("scopes/create", {}), ("put", {"key": "k", "string_value": "Germany"})):
        server.call("POST", f"/api/2.0/secrets/{route}", token=token, json={"scope": "hers"} | body)
    assert (
        run(rowcall, 'print("swordf...", dbutils.secrets.get("hers", "k"))')["output"]["stdout"]
        == "swordf... [REDACTED]\n"
    )
    assert notebooks.printed(rowcall, 'print("Germany swordfish")') == "Germany [REDACTED]\n"


def test_a_function_in_python_is_confined_by_its_owner(rowcall):
    body = f"import os; return os.path.exists({str(rowcall.home / 'secrets')!r})"
    create = f"CREATE FUNCTION {{}}() RETURNS BOOLEAN LANGUAGE PYTHON AS $${body}$$"
    rowcall("sql", create.format("hers"), "--as", "ana")
    assert rowcall.sql(create.format("ours") + "; SELECT hers() AS a, ours() AS b") == [{"a": False, "b": True}]


def test_its_token_is_its_own_and_its_processes_end_with_the_run(rowcall, server):
    token = rowcall.json("tokens", "create", "laptop", "--user", "ana")["token"]
    code = """import subprocess
from databricks.sdk import WorkspaceClient
subprocess.Popen(["sleep", "86399"], start_new_session=True)
dbutils.notebook.exit(WorkspaceClient().current_user.me().user_name + dbutils.notebook.run("./child", 0))"""
    for name, text in {
        "n": code,
        "child": "import os; dbutils.notebook.exit(str('ROWCALL_HOME' in os.environ))",
    }.items():
        server.call(
            "POST", f"{OWN}/notebooks", token=token, json={"path": f"/Users/ana/{name}", "cells": [{"text": text}]}
        )
    tasks = [loop([1, 2], notebook_task("work", "/Users/ana/n"))]
    run_id = server.call("POST", f"{JOBS}/runs/submit", token=token, json={"tasks": tasks})["run_id"]
    server.wait(run_id)
    assert [each["output"]["result"] for each in rowcall.iterations(run_id)] == ["anaFalse"] * 2
    children = subprocess.run(["pgrep", "--parent", str(server.process.pid)], capture_output=True, check=False)
    assert not any(map(is_alive, map(int, children.stdout.split())))


def test_it_resumes_without_writing_twice(rowcall):
    rowcall.sql("CREATE TABLE main.s.log (n INT); GRANT SELECT, MODIFY ON main.s.log TO ana")
    code = """import os, time
spark.sql("INSERT INTO main.s.log VALUES (1)")
if not os.path.exists("/Volumes/main/s/open/mark"):
    open("/Volumes/main/s/open/mark", "w").close()
    time.sleep(3600)
spark.sql("INSERT INTO main.s.log VALUES (2)")"""
    process = rowcall.start("run", job_of(rowcall, code), "--as", "ana")
    wait_until((rowcall.home / "volumes/main/s/open/mark").exists)
    rowcall.kill(process)
    rowcall("resume")
    assert rowcall.column("SELECT n FROM main.s.log ORDER BY n") == [1, 2]


def test_a_machine_that_cannot_confine_refuses_it(rowcall):
    job = job_of(rowcall, "%sql CREATE TABLE main.s.first (n INT)", "print(1)")
    deny = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'
    command = ["unshare", "--map-root-user", "sh", "-c", deny, "sh", BINARY, "run", job, "--as", "ana", "--json"]
    ended = subprocess.run(command, cwd=rowcall.folder, env=rowcall.env, capture_output=True, check=False)
    message = json.loads(ended.stdout)["state"]["state_message"]
    assert "CANNOT_CONFINE" in message and "namespace" in message
    assert "first" not in rowcall("sql", "SHOW TABLES IN main.s").stdout
