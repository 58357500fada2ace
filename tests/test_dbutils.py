"""dbutils: widgets, files, other notebooks, the context, and the SDK inside a task."""

import resource
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import is_alive, loop, notebook_task, sql_task, wait_until
from notebooks import RAISES, error_of, printed, run, write
from serving import JOBS

VOLUME = "/Volumes/main/raw/landing"
CONTEXT = "context = dbutils.notebook.entry_point.getDbutils().notebook().getContext()"


def test_every_widget_kind_has_its_default_unless_a_value_is_passed(rowcall):
    cell = """w = dbutils.widgets
w.text("a", "1", "A"), w.dropdown("b", "2", ["2", "3"])
w.combobox("c", "x", ["4"]), w.multiselect("d", "5", ["5", "6"])
print(w.getAll(), getArgument("e", "7"), dbutils.notebook.entry_point.getCurrentBindings()["d"])
print(raises(w.dropdown, "f", "0", ["1"]))
dbutils.help(), dbutils.fs.help("cp")"""
    lines = printed(rowcall, RAISES, cell, parameters={"d": "5,6"}).splitlines()
    assert lines[0] == "{'a': '1', 'b': '2', 'c': 'x', 'd': '5,6'} 7 5,6"
    assert "is not among its choices" in lines[1]
    assert "dbutils.widgets: Parameters, and their defaults." in lines
    assert lines[-1].startswith("dbutils.fs.cp(source, dest, recurse=False): Copies")


def test_fs_works_on_volumes_and_local_files(rowcall):
    cell = f"""fs, v, here = dbutils.fs, "{VOLUME}", "file:{rowcall.folder}"
fs.put(v + "/in/a.txt", "日本語"), fs.mkdirs("dbfs:" + v + "/in/empty")
file, folder = fs.ls(v + "/in")
assert (file[:3], folder[:3]) == ((f"dbfs:{{v}}/in/a.txt", "a.txt", 9), (f"dbfs:{{v}}/in/empty/", "empty/", 0))
assert file.isFile() and folder.isDir() and fs.ls("/Volumes/main/raw")[0].name == "landing/"
assert fs.head(v + "/in/a.txt", 3) == "日"
assert "FileAlreadyExists" in raises(fs.put, v + "/in/a.txt", "x")
assert "recurse" in raises(fs.cp, v + "/in", v + "/copy") and "recurse" in raises(fs.rm, v + "/in")
assert "inside it" in raises(fs.mv, v + "/in", v + "/in/deeper", True)
assert "itself" in raises(fs.mv, v + "/in/a.txt", v + "/in")
fs.cp(v + "/in", here + "/copy", True), fs.mv(v + "/in/a.txt", v + "/done/")
assert "java.io.FileNotFoundException" in raises(fs.ls, v + "/in/a.txt")
assert (fs.rm(v + "/in", True), fs.rm(v + "/in")) == (True, False)
assert "not of the form" in raises(fs.rm, "/Volumes/main", True) and "not of the form" in raises(fs.ls, v + "/..")
assert "dbutils.fs.cacheFiles is not supported" in raises(lambda: fs.cacheFiles)
assert "cloud storage" in raises(fs.ls, "s3://bucket/x")"""
    run(rowcall, RAISES, cell)
    volume = rowcall.home / "volumes/main/raw/landing"
    assert [str(path.relative_to(volume)) for path in sorted(volume.rglob("*"))] == ["done", "done/a.txt"]
    assert (rowcall.folder / "copy/a.txt").read_text() == "日本語" and (rowcall.folder / "copy/empty").is_dir()


def test_fs_removes_neither_the_project_nor_every_volume(rowcall):
    cell = f"""fs, here = dbutils.fs, "file:{rowcall.folder}/"
fs.put("{VOLUME}/a.txt", "")
assert "working folder" in raises(fs.rm, here, True) and "not of the form" in raises(fs.rm, "file:/Volumes", True)
assert "a.txt" == fs.ls("file:{VOLUME}")[0].name"""
    run(rowcall, RAISES, cell)


def test_a_file_that_arrives_during_a_move_is_not_lost(rowcall):
    cell = f"""import shutil
fs, v, copy = dbutils.fs, "{VOLUME}", shutil.copyfile
fs.put(v + "/in/a/first.txt", "")
def copy_while_another_arrives(source, target):
    copy(source, target)
    fs.put(v + "/in/late.txt", "", True)
shutil.copyfile = copy_while_another_arrives
fs.mv(v + "/in", v + "/done", True)"""
    run(rowcall, cell)
    volume = rowcall.home / "volumes/main/raw/landing"
    assert sorted(str(path.relative_to(volume)) for path in volume.rglob("*.txt")) == [
        "done/a/first.txt",
        "in/late.txt",
    ]


def test_removing_a_mapped_volume_keeps_its_folder(rowcall):
    rowcall.write("rowcall.yml", {"volumes": {"main.raw.landing": "data"}})
    rowcall.write("data/old/a.txt", "")
    run(rowcall, f"dbutils.fs.rm('{VOLUME}', True)")
    assert list((rowcall.folder / "data").iterdir()) == []


FILE_USES = """import glob, os, pathlib, shutil, sqlite3, tempfile, pandas, pyarrow.dataset, pyarrow.parquet
v = "/Volumes/Main/raw/landing"
os.makedirs(v + "/a/b")
with open(v + "/a/n.csv", "w") as file: file.write("n\\n1\\n2\\n")
frame = pandas.read_csv(v + "/a/n.csv")
frame.assign(m=0).to_parquet(v + "/a/b/n.parquet")
pyarrow.parquet.write_to_dataset(pyarrow.parquet.read_table(v + "/a/b/n.parquet"), v + "/parts", ["n"])
assert pyarrow.dataset.dataset(v + "/parts", partitioning="hive").count_rows() == 2
shutil.copytree(v + "/a", v + "/c"), shutil.move(v + "/c/n.csv", v + "/moved.csv"), shutil.rmtree(v + "/parts")
assert sorted(glob.glob(v + "/*/**/*.parquet", recursive=True)) == [v + "/a/b/n.parquet", v + "/c/b/n.parquet"]
assert sorted(pathlib.Path(v).iterdir()) == [pathlib.Path(v, name) for name in ("a", "c", "moved.csv")]
assert pathlib.Path(v, "moved.csv").resolve().stat().st_size == 6 and not os.path.exists("/VolumesX")
with tempfile.TemporaryDirectory(dir=v) as folder: sqlite3.connect(folder + "/db").execute("CREATE TABLE t (n)")"""
SHELL_USES = """%sh -e
v=/Volumes/main/raw/landing
mkdir -p $v/sh/deep && echo 3 >> $v/moved.csv && cp -a $v/moved.csv $v/sh/deep/ && sed -i s/1/4/ $v/sh/deep/moved.csv
gzip -k $v/moved.csv && tar -C $v -cf $v/a.tar a && mv $v/a.tar $v/sh && rm -r $v/a $v/c
ls $v/*.gz; find $v/sh -type f | sort; cd $v/sh && ls"""


def test_python_libraries_the_shell_and_sql_see_one_volume(rowcall):
    read = f"%sql SELECT sum(n) AS n FROM read_files('{VOLUME}/sh/deep/moved.csv', header => true)"
    for folder in (rowcall.home / "volumes/main/raw/landing", rowcall.folder / "my data"):
        output = run(rowcall, FILE_USES, SHELL_USES, read)["output"]
        listed = [f"{VOLUME}/{name}" for name in ("moved.csv.gz", "sh/a.tar", "sh/deep/moved.csv")]
        assert output["stdout"].split() == [*listed, "a.tar", "deep"]
        assert output["rows"] == [{"n": 9}] and (folder / "sh/a.tar").is_file()
        rowcall.write("rowcall.yml", {"volumes": {"main.raw.landing": "my data"}})
        (rowcall.folder / "my data").mkdir(exist_ok=True)


def test_a_bundles_files_are_where_its_notebook_path_says(rowcall):
    rowcall.write("lib/helper.py", "word = 'found'")
    cell = f"""import os, sys
{CONTEXT}
sys.path.append("/Workspace" + os.path.dirname(os.path.dirname(context.notebookPath().get())) + "/lib")
import helper
dbutils.notebook.exit(f"{{helper.word}} {{context.notebookPath().get()}}")"""
    rowcall.bundle({"job": {"tasks": [notebook_task("work", write(rowcall, "src/work.py", cell))]}})
    rowcall("run", "job")
    word, path = rowcall.json("logs", 1, "work")["output"]["result"].split()
    assert word == "found" and path.startswith("/Users/") and path.endswith("/files/src/work")


def test_the_context_names_the_run(rowcall):
    cell = f"""import json
{CONTEXT}
full, safe = json.loads(context.toJson()), json.loads(context.safeToJson())["attributes"]
print(context.currentRunId().get().id(), full["currentRunId"]["id"], safe["currentRunId"])
print(context.tags().apply("runId"))
print(safe["multitaskParentRunId"], context.tags().get("jobName").get(), context.tags().get("no").getOrElse("none"))"""
    attempt = run(rowcall, cell)
    assert attempt["output"]["stdout"].split() == [str(attempt["run_id"])] * 4 + ["1", "job", "none"]


def test_a_notebook_runs_others_in_sessions_of_their_own(rowcall):
    child = (
        "n = int(dbutils.widgets.get('n'))\nprint('child of', n, 'mine' in globals())\ndbutils.notebook.exit(12 // n)"
    )
    write(rowcall, "parts/child.py", "%sql CREATE TEMPORARY VIEW v AS SELECT 1", child)
    write(rowcall, "parts/slow.py", "import time\nprint('waiting')\ntime.sleep(600)")
    write(rowcall, "parts/quiet.py", "%sql SELECT 1")
    cell = """mine, run = 1, dbutils.notebook.run
assert [run("parts/child", 0, {"n": "3"}), run("./parts/child.py", 600, {"n": 4})] == ["4", "3"]
assert run("parts/quiet", 0) is None
failure = raises(run, "parts/child", 0, {"n": "0"})
assert "FAILED" in failure and "child.py:8" in failure and "ZeroDivisionError" in failure, failure
assert "TIMEDOUT" in raises(run, "parts/slow", 0.5)
assert "finds no notebook 'absent'" in raises(run, "absent", 0)"""
    run(rowcall, RAISES, "%sql CREATE TEMPORARY VIEW v AS SELECT 1", cell)
    logs = rowcall("logs", 1, "work").stdout
    assert "-- Notebook run 1: parts/child n=3\nchild of 3 False\n-- End of notebook run 1: SUCCESS" in logs
    assert "dbutils.notebook.exit(12 // n)" in logs and "End of notebook run 5: TIMEDOUT" in logs


def test_threads_run_notebooks_at_the_same_time(rowcall):
    child = """import os, time
open("here-" + dbutils.widgets.get("n"), "w").close()
while not all(os.path.exists(f"here-{n}") for n in range(3)): time.sleep(0.01)
dbutils.notebook.exit(dbutils.widgets.get("n"))"""
    write(rowcall, "child.py", child)
    cell = """from concurrent.futures import ThreadPoolExecutor
print(*ThreadPoolExecutor(3).map(lambda n: dbutils.notebook.run("child", 0, {"n": str(n)}), range(3)))"""
    assert printed(rowcall, cell) == "0 1 2\n"


def test_nested_notebooks_go_on_when_every_slot_is_taken(rowcall):
    write(rowcall, "child.py", "dbutils.notebook.exit('done')")
    cell = """import glob, os, time
open(f"here-{os.getpid()}", "w").close()
while len(glob.glob("here-*")) < 5: time.sleep(0.01)
dbutils.notebook.exit(dbutils.notebook.run("child", 0))"""
    job = rowcall.job([loop(list(range(6)), notebook_task("n", write(rowcall, "n.py", cell)), concurrency=6)])
    done = rowcall.json("run", job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (143, 143)))
    assert "only 5 in Python at once" in str(done["warnings"])
    assert [each["output"]["result"] for each in rowcall.iterations(done)] == ["done"] * 6


def test_a_notebook_that_runs_itself_meets_the_depth_limit(rowcall):
    assert "nested more than 8 deep" in error_of(rowcall, "dbutils.notebook.run('work', 0)")


def test_a_cancel_ends_the_notebooks_that_a_task_runs(rowcall):
    write(rowcall, "child.py", "import os, time\nprint('so far')\nos.mkdir(f'pid-{os.getpid()}')\ntime.sleep(600)")
    job = rowcall.job([notebook_task("work", write(rowcall, "work.py", "dbutils.notebook.run('child', 0)"))])
    owner = rowcall.start("run", job)
    [note] = wait_until(lambda: list(rowcall.folder.glob("pid-*")))
    owner.send_signal(signal.SIGINT)
    rowcall.finish(owner, status=None)
    wait_until(lambda: not is_alive(note.name.removeprefix("pid-")))
    logs = rowcall("logs", 1, "work").stdout
    assert logs.index("so far") < logs.index("End of notebook run 1: CANCELED")


@pytest.fixture
def elsewhere(rowcall):
    """Stands for the real workspace that the user's shell and settings point to. It notes who calls it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            stand_in.requests.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.requests, stand_in.url = [], f"http://127.0.0.1:{stand_in.server_port}"
        rowcall.write(".databrickscfg", f"[DEFAULT]\nhost = {stand_in.url}\ntoken = from-the-file\n")
        rowcall.env |= {"DATABRICKS_HOST": stand_in.url, "DATABRICKS_TOKEN": "from-the-shell"}
        threading.Thread(target=stand_in.serve_forever).start()
        yield stand_in
        stand_in.shutdown()


def test_without_a_server_the_sdk_says_so_and_ignores_the_users_workspace(rowcall, elsewhere):
    error = error_of(rowcall, "from databricks.sdk import WorkspaceClient\nWorkspaceClient()")
    assert "work.py:3" in error and "only while `rowcall serve` runs it" in error
    assert "only while `rowcall serve`" in error_of(rowcall, CONTEXT, "context.apiToken().getOrElse(None)")
    assert elsewhere.requests == []
    chosen = f"WorkspaceClient(host='{elsewhere.url}', token='chosen').current_user.me()"
    run(rowcall, "from databricks.sdk import WorkspaceClient\n" + chosen)
    assert "Bearer chosen" in elsewhere.requests


def test_under_the_server_the_sdk_has_a_token_for_one_attempt(rowcall, elsewhere, server):
    server.create_job([sql_task("one", "SELECT 1")], name="neighbour")
    cell = f"""from databricks.sdk import WorkspaceClient
{CONTEXT}
w = WorkspaceClient()
print(sorted(job.settings.name for job in w.jobs.list()), w.dbutils is dbutils, w.config.token, context.apiUrl().get())
open("token", "w").write(context.apiToken().get())"""
    task = notebook_task("work", rowcall.folder / write(rowcall, "work.py", cell))
    done = server.run(server.create_job([task]))
    output = rowcall.json("logs", done.run_id, "work")
    assert output["output"]["stdout"] == f"['job', 'neighbour'] True [REDACTED] {server.url}\n", output["error"]
    assert server.request("GET", f"{JOBS}/list", token=(rowcall.folder / "token").read_text()).status_code == 401
    assert elsewhere.requests == []
