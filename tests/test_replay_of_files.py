"""What Python does to files by itself runs again in a replay, while the calls around it are skipped."""

import interrupting
import notebooks
import pytest

PRELUDE = """import glob, shutil, subprocess, pandas
V = "/Volumes/main/default/v"
def load(path): spark.read.schema("n long").csv(path).write.insertInto("t")
def insert(n): spark.sql(f"INSERT INTO t VALUES ({n})")"""


@pytest.fixture(autouse=True)
def volume(rowcall):
    rowcall.sql("CREATE TABLE t (n BIGINT); CREATE VOLUME main.default.v")
    for n in range(1, 5):
        rowcall.write(f"home/volumes/main/default/v/in/{n}.csv", f"{n}\n")
    return rowcall.home / "volumes/main/default/v"


def rows(rowcall):
    return rowcall.column("SELECT n FROM t ORDER BY n")


SOUND = {
    "a download that is loaded and removed": """for n in range(1, 5):
    dbutils.fs.mkdirs(f"{V}/tmp")
    with open(f"{V}/tmp/a.csv", "w") as file: print(n, file=file)
    if n == 2: crash()
    load(f"{V}/tmp")
    if n == 3: crash()
    dbutils.fs.rm(f"{V}/tmp", True)
crash()
assert not os.path.exists(f"{V}/tmp")""",
    "a local copy for pandas": """found = []
for file in dbutils.fs.ls(f"{V}/in"):
    dbutils.fs.cp(file.path, f"file:{os.getcwd()}/work.csv")
    found.append(int(open("work.csv").read()))
crash()
for n in found: insert(n)""",
    "a local file that is moved into a volume": """for n in range(1, 5):
    with open("made.csv", "w") as file: print(n, file=file)
    dbutils.fs.mv(f"file:{os.getcwd()}/made.csv", f"{V}/out/{n}.csv")
crash()
assert not os.path.exists("made.csv")
load(f"{V}/out")""",
    "names that were drawn after the last write": """import random, uuid
os.makedirs(f"{V}/done", exist_ok=True); spark.sql("DELETE FROM t")
for name in sorted(os.listdir(f"{V}/in")):
    if name == "3.csv": crash()
    shutil.move(f"{V}/in/{name}", f"{V}/done/{uuid.uuid4() if int(name[0]) % 2 else random.random()}.csv")
load(f"{V}/done")""",
}


@pytest.mark.parametrize("code", SOUND.values(), ids=SOUND)
def test_it_goes_on_where_the_two_agree(rowcall, code):
    interrupting.run(rowcall, PRELUDE, code)
    assert rows(rowcall) == [1, 2, 3, 4]


STAGED = """for name in sorted(os.listdir(f"{V}/in")):
    if name == "3.csv": crash()
    """
UNSOUND = {
    "other data under one name": (
        STAGED + 'shutil.move(f"{V}/in/{name}", f"{V}/now.csv"); load(f"{V}/now.csv")',
        "put other data in",
    ),
    "other files in one folder, by a shell, for a child": (
        STAGED
        + 'subprocess.run(f"mkdir -p {V}/s; mv {V}/in/{name} {V}/s", shell=True); dbutils.notebook.run("./child")',
        "put other data in",
    ),
    "a read of what was overwritten since": (
        """total = 0
for n in range(3):
    spark.range(n + 1).write.mode("overwrite").parquet(f"{V}/out"); total += len(pandas.read_parquet(f"{V}/out"))
crash()""",
        "which a later write had changed",
    ),
    "a file that it writes before a call does": (
        'open(f"{V}/state", "w").close(); dbutils.fs.put(f"{V}/state", "done", True); crash()',
        "undid what an earlier write had done",
    ),
    "a removal by a replay that was cut off": (
        'shutil.rmtree(f"{V}/out", True)\nif again: crash()\nspark.range(3).write.csv(f"{V}/out"); crash()',
        "undid what an earlier write had done",
    ),
}


@pytest.mark.parametrize(("code", "cause"), UNSOUND.values(), ids=UNSOUND)
def test_it_fails_where_they_do_not(rowcall, code, cause):
    notebooks.write(rowcall, "child.py", PRELUDE, 'load(f"{V}/s/*.csv")')
    assert cause in interrupting.run(rowcall, PRELUDE, code, state="FAILED")["error"]


def test_a_copy_that_is_killed_leaves_no_draft(rowcall, volume):
    code = (
        'shutil.copyfile = lambda _, draft: (draft.touch(), os._exit(1)); dbutils.fs.cp(f"{V}/in/1.csv", f"{V}/copy")'
    )
    assert "WORKER_DIED" in notebooks.error_of(rowcall, "import os", PRELUDE, code)
    assert [each.name for each in volume.iterdir()] == ["in"]
