"""Cloud addresses, DBFS and mounts. Only folders stand behind them, so no test has a client of any cloud."""

import json

import interrupting
import pytest
from conftest import loop, notebook_task, settings_validator, sql_task, wait_until
from notebooks import RAISES, error_of, printed, run, write

RAW = "abfss://raw@acct.dfs.core.windows.net"
SHOWN = "def shown(frame): return sorted(map(tuple, frame.select('*', '_metadata.file_path').collect()))"


def locate(rowcall, locations, **more):
    settings = {"locations": locations, **more}
    settings_validator().validate(settings)
    rowcall.write("rowcall.yml", settings)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_sql_reads_by_address_and_shows_it(rowcall):
    locate(rowcall, {RAW: "raw", f"{RAW}/in/day=2": "late", "s3://b": "raw", "/mnt/raw": "raw/in"})
    rowcall.write("raw/in/day=1/a b.csv", "n\n1\n")
    rowcall.write("raw/in/day=2/hidden.csv", "n\n9\n")
    rowcall.write("late/b.csv", "n\n2\n")
    assert rowcall.sql(f"SELECT n, day, _metadata.file_path FROM read_files('{RAW}/in') ORDER BY n") == [
        {"n": 1, "day": 1, "file_path": f"{RAW}/in/day=1/a%20b.csv"},
        {"n": 2, "day": 2, "file_path": f"{RAW}/in/day=2/b.csv"},
    ]
    for path, shown in {"s3a://b/in/*/h*": "s3a://b/in", "/mnt/*/day=2": "dbfs:/mnt/raw"}.items():
        assert rowcall.column(f"SELECT DISTINCT _metadata.file_path FROM csv.`{path}`") == [f"{shown}/day=2/hidden.csv"]
    copy = f"COPY INTO t FROM '{RAW}/in' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"
    assert rowcall.column(f"CREATE TABLE t (n STRING, day INT); {copy}; {copy}; SELECT n FROM t ORDER BY n") == [
        "1",
        "2",
    ]


def test_a_target_has_its_own_locations_and_the_home_supplies_the_rest(rowcall):
    for name in ("all", "dev", "home/own"):
        rowcall.write(f"{name}/a.csv", name)
    rowcall.write("home/rowcall.yml", {"locations": {"gs://b": "own", "s3://b": "own"}})
    locate(rowcall, {"s3://b": "all"}, targets={"dev": {"locations": {"s3a://b/": "dev"}}})
    query = "SELECT a._c0 AS a, b._c0 AS b FROM csv.`s3://b` AS a, csv.`gs://b` AS b"
    jobs = {"job": {"tasks": [sql_task("t", query)]}}
    targets = {"dev": {"default": True}, "prod": {}}
    rowcall.write("databricks.yml", {"bundle": {"name": "b"}, "resources": {"jobs": jobs}, "targets": targets})
    for flags, folder in {(): "dev", ("-t", "prod"): "all"}.items():
        run_id = rowcall.json("run", "job", *flags)["run_id"]
        assert rowcall.json("logs", run_id, "t")["output"]["rows"] == [{"a": folder, "b": "home/own"}]
    locate(rowcall, {}, targets={"prd": {"locations": {"s3://b": "all"}}})
    assert "the bundle has no target 'prd'" in rowcall("validate", status=2).stderr


def test_dataframes_and_dbutils_share_a_location(rowcall):
    locate(rowcall, {RAW: "data/raw", "gs://out/t": "data/t"})
    cell = f"""fs, raw = dbutils.fs, "{RAW}"
assert "java.io.FileNotFoundException" in raises(fs.ls, raw)
fs.put(raw + "/in/k=1/a.csv", "x")
assert shown(spark.read.option("basePath", raw).csv(raw + "/in/k=1")) == [("x", 1, raw + "/in/k=1/a.csv")]
assert [file[:2] for file in fs.ls(raw + "/")] == [(raw + "/in/", "in/")]
assert fs.ls(raw + "/in/k=1/a.csv")[0].path == raw + "/in/k=1/a.csv"
for _ in range(2): spark.range(3).write.mode("overwrite").parquet(raw + "/out")
assert spark.read.parquet(raw + "/out").count() == 3
spark.range(2).write.mode("ignore").json("gs://out/t")
assert "PATH_ALREADY_EXISTS" in raises(spark.range(2).write.json, "gs://out/t")
assert spark.read.json("gs://out/t").count() == 2
fs.rm("gs://out/t", True), fs.mv(raw + "/in", "gs://out/t/moved", True), fs.rm(raw, True)
assert fs.head("gs://out/t/moved/k=1/a.csv") == "x" and fs.ls(raw) == []"""
    run(rowcall, RAISES, SHOWN, cell)
    assert files_in(rowcall.folder / "data") == ["t/moved/k=1/a.csv"]


def test_nothing_of_yours_is_overwritten_and_no_path_leaves_its_folder(rowcall):
    locate(rowcall, {"s3://b": "data", "s3://b/outer/k=0": "inner", "s3://here": "."})
    kept = [rowcall.write(name, "1") for name in ("data/in/mine.csv", "inner/part-00000", "private/secret.csv")]
    (rowcall.folder / "data/in/door").symlink_to(rowcall.folder / "private")
    rowcall.write("source/door/new.csv", "2")
    cell = """fs, overwrite = dbutils.fs, spark.range(1).write.mode("overwrite").csv
assert "s3://b/in/" in raises(overwrite, "s3://b/in") and "a whole location" in raises(overwrite, "s3://b")
append = spark.sql("SELECT 0 AS k, 1 AS v").write.mode("append").partitionBy("k").csv
for call in (overwrite, append, fs.rm, lambda path: fs.mv(path, "dbfs:/x", True)):
    assert "another location" in raises(call, "s3://b/outer")
for path, cause in {"s3://b/../private/x": "'..'", "s3://b/in/door/x": "link", "dbfs:/../x": "'..'"}.items():
    for call in (fs.ls, fs.rm, fs.mkdirs, overwrite, lambda path: spark.read.csv(path).count()):
        assert cause in raises(call, path), (path, call)
assert "link" in raises(fs.ls, "s3://b/in/door") and "link" in raises(fs.cp, "s3://here/source", "s3://b/in", True)
assert "working folder" in raises(fs.rm, "s3://here", True) and "all of DBFS" in raises(fs.rm, "", True)
fs.cp("s3://b/in", "dbfs:/copy", True)
assert [file.name for file in fs.ls("s3://b/in") + fs.ls("/copy")] == ["mine.csv"] * 2"""
    run(rowcall, RAISES, cell)
    assert [f"{top}/{name}" for top in ("data", "inner", "private") for name in files_in(rowcall.folder / top)] == kept


def test_dbfs_needs_no_setting_and_is_backed_up_with_its_mounts(rowcall):
    cell = """import os
with open("/dbfs/FileStore/a.csv", "w") as file: file.write("x")
for path in ("dbfs:/FileStore", "/FileStore/a.csv", "file:/dbfs/FileStore"):
    assert shown(spark.read.csv(path)) == [("x", "dbfs:/FileStore/a.csv")], path
assert dbutils.fs.ls("file:/dbfs/FileStore")[0].path == "file:/dbfs/FileStore/a.csv"
assert [file.path for file in dbutils.fs.ls("/")] == ["dbfs:/FileStore/", "dbfs:/mnt/", "dbfs:/tmp/"]
dbutils.fs.put("/mnt/lake/old.txt", "")
spark.range(3).write.mode("overwrite").csv("/mnt/lake")
assert "old.txt" not in os.listdir("/dbfs/mnt/lake") and not os.path.exists("/dbfs/../dbfs2/../runs.sqlite")"""
    run(rowcall, SHOWN, cell)
    locate(rowcall, {"s3://b": "data"})
    run(rowcall, "dbutils.fs.mount('s3://b', '/mnt/b'), dbutils.fs.put('/mnt/b/a.csv', 'y')")
    rowcall("backup", "copy")
    rowcall.env["ROWCALL_HOME"] = str(rowcall.folder / "restored")
    rowcall("restore", "copy")
    assert rowcall.column("SELECT _c0 FROM csv.`/mnt/*` ORDER BY 1") == ["0", "1", "2", "y"]


def test_a_path_with_no_scheme_is_the_same_for_dataframes_and_dbutils(rowcall):
    rowcall.write("mine/a.csv", "1")
    cell = f"""fs, folder = dbutils.fs, "{rowcall.folder}"
spark.range(2).write.csv(folder + "/out")
assert fs.ls(folder + "/out")[0].path == f"file:{{folder}}/out/_SUCCESS" and fs.rm(folder + "/out", True)
assert "no DataFrame wrote it" in raises(fs.rm, folder + "/mine", True)
fs.put(folder + "/in/a.csv", "x")
assert shown(spark.read.csv(folder + "/in/*.csv")) == [("x", f"dbfs:{{folder}}/in/a.csv")]
spark.range(1).write.csv("in")
assert "both DBFS and this machine" in raises(lambda: spark.read.csv(folder + "/in").count())"""
    run(rowcall, RAISES, SHOWN, cell)
    assert files_in(rowcall.folder / "mine") == ["a.csv"] and not (rowcall.folder / "out").exists()


def test_a_mount_works_everywhere_outlasts_its_run_and_keeps_no_secret(rowcall):
    locate(rowcall, {"s3://b": "data"})
    rowcall.write("data/raw/a.csv", "x")
    mount = 'dbutils.fs.mount("s3a://id:" + key + "@b/raw", mount_point="/mnt/raw/", extra_configs={"k": key})'
    write(rowcall, "setup.py", 'key = "hunter" + str(2)', mount)
    first = """import os
dbutils.notebook.run("setup")
assert open("/dbfs/mnt/raw/a.csv").read() == "x" and os.listdir("/dbfs/mnt") == ["raw"]
assert os.path.isdir("/dbfs/mnt/raw/../../tmp")"""
    shell = "%sh -e\nmkdir -p /dbfs/mnt/raw/sh/deep && echo y > /dbfs/mnt/raw/sh/deep/b.csv"
    run(rowcall, first, shell, "%restart_python", "assert open('/dbfs/mnt/raw/sh/deep/b.csv').read() == 'y\\n'")
    second = """import os
fs = dbutils.fs
assert [(m.mountPoint, m.source) for m in fs.mounts()] == [("/mnt/raw", "s3a://b/raw"), ("/", "DatabricksRoot")]
assert shown(spark.read.csv("/mnt/raw")) == [("x", "dbfs:/mnt/raw/a.csv")]
assert [file.path for file in fs.ls("/mnt")] == ["dbfs:/mnt/raw/"]
assert "Directory already mounted: /mnt/raw" in raises(fs.mount, "s3://b", "/mnt/raw")
assert "within /mnt" in raises(fs.mount, "s3://b", "/raw") and "cloud storage" in raises(fs.mount, "/tmp", "/mnt/x")
assert fs.updateMount("s3://b/new", "/mnt/raw") and fs.refreshMounts()
open("/dbfs/mnt/raw/c.csv", "w").close()
assert fs.unmount("/mnt/raw") and not os.path.lexists("/dbfs/mnt/raw") and fs.ls("/mnt") == []
assert "Directory not mounted" in raises(fs.unmount, "/mnt/raw")"""
    assert not [file for file in rowcall.home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
    assert "/mnt/raw has been unmounted." in printed(rowcall, RAISES, SHOWN, second)
    assert files_in(rowcall.folder / "data") == ["new/c.csv", "raw/a.csv", "raw/sh/deep/b.csv"]


def test_a_mount_whose_source_is_no_longer_mapped_takes_no_write(rowcall):
    locate(rowcall, {"s3://b": "data"})
    run(rowcall, "dbutils.fs.mount('s3://b', '/mnt/b')")
    locate(rowcall, {})
    error = error_of(rowcall, RAISES, "raises(open, '/dbfs/mnt/b/a', 'w')", "dbutils.fs.put('/mnt/b/a', '')")
    assert "s3://b, which is mounted at dbfs:/mnt/b" in json.dumps(error)
    assert files_in(rowcall.home / "dbfs") == []


def test_mounts_and_writes_happen_once_across_crashes(rowcall):
    locate(rowcall, {"s3://b": "data"})
    rowcall.write("data/one/in.txt", "x")
    cell = """fs = dbutils.fs
assert len(fs.mounts()) == 1
try: fs.mount("gs://unmapped", "/mnt/b")
except NotImplementedError: pass
fs.mount("s3://b/one", "/mnt/b")
crash()
fs.mkdirs("/mnt/b/made"), fs.put("/mnt/b/a.txt", open("/dbfs/mnt/b/in.txt").read())
spark.range(2).write.mode("append").csv("/mnt/b/out")
fs.updateMount("s3://b/two", "/mnt/b")
crash()
fs.mv("s3://b/one/a.txt", "/mnt/b/"), fs.put("dbfs:/done", ""), fs.unmount("/mnt/b")
crash()
assert spark.read.csv("s3://b/one/out").count() == 2 and len(fs.mounts()) == 1"""
    interrupting.run(rowcall, cell)
    assert [path.name for path in (rowcall.folder / "data/two").iterdir()] == ["a.txt"]
    assert list((rowcall.home / "dbfs/mnt").iterdir()) == []


def test_an_unmapped_address_is_refused_with_the_line_to_add(rowcall):
    line = f'"{RAW}": data/raw'
    assert line in rowcall("sql", f"SELECT * FROM read_files('{RAW}/x')", status=1).stderr
    calls = {
        "read": f"spark.read.csv('{RAW}/x').count()",
        "write": f"spark.range(1).write.csv('{RAW}/x')",
        "fs": f"try: dbutils.fs.ls('{RAW}')\nexcept Exception: pass",
        "mount": f"dbutils.fs.mount('{RAW}', '/mnt/raw')",
    }
    tasks = [notebook_task(key, write(rowcall, f"{key}.py", code)) for key, code in calls.items()]
    rowcall("run", rowcall.job(tasks), status=1)
    for key in calls:
        logs = rowcall("logs", 1, key).stdout
        assert "FAILED" in logs and line in logs, logs


def test_validate_lists_the_unmapped_addresses_that_it_can_see(rowcall):
    locate(rowcall, {"s3://mapped/raw": "data"})
    python = """# s3://comment
paths = "s3://mapped/raw/x", f"s3://mapped/{name}", f"s3://{bucket}/x", "https://example.com", "s3://" + bucket
spark.read.csv(f"s3a://python/in/{day}.csv"), spark.read.csv("s3://python/again")"""
    path = write(
        rowcall, "n.py", python, "%sql SELECT * FROM csv.`gs://sql/x` -- gs://remark", "%fs ls s3://mapped/other"
    )
    tasks = [loop([{"from": "s3://row/a"}], notebook_task("n", path, {"to": RAW}))]
    job = rowcall.job(tasks, trigger={"file_arrival": {"url": "gs://watched/"}})
    report = rowcall("validate", job).stderr
    listed = [line.rpartition(" ")[2] for line in report.splitlines() if "no folder stands for" in line]
    assert sorted(listed) == [RAW, "gs://sql/x", "gs://watched", "s3://mapped/other", "s3://row/a", "s3a://python/in"]
    assert "n.py:4" in report and '"gs://sql": data/sql' in report


@pytest.mark.parametrize(
    ("locations", "cause"),
    [
        ({"s3://b": {"endpoint": "hunter2"}}, "needs its address"),
        ({"s3://b": "s3://b"}, "to reach a real store"),
        ({"s3://b": ""}, "needs the path of a folder"),
        ({"b": "data"}, "an address in cloud storage or in DBFS"),
        ({"hdfs://b": "data"}, "addresses in hdfs"),
        ({"/Volumes/a/b/c": "data"}, "under 'volumes'"),
        ({"s3://b/*": "data"}, "cannot be a pattern"),
        ({"s3://b": "one", "s3a://b/": "two"}, "an earlier line"),
    ],
)
def test_a_wrong_location_is_an_error_at_its_line(rowcall, locations, cause):
    rowcall.write("rowcall.yml", {"locations": locations})
    report = rowcall("validate", rowcall.job([sql_task("t", "SELECT 1")]), status=2).stderr
    assert cause in report and f"rowcall.yml:{2 + len(locations)}:" in report and "hunter2" not in report


def test_a_file_that_arrives_at_an_address_fires(server, rowcall):
    rowcall.write("home/rowcall.yml", {"locations": {RAW: str(rowcall.folder / "raw")}})
    rowcall.write("raw/in/old.csv", "1")
    task = sql_task("t", "CREATE TABLE fired AS SELECT :url AS url", {"url": "{{job.trigger.file_arrival.location}}"})
    server.create_job([task], trigger={"file_arrival": {"url": f"{RAW}/in/"}})
    rowcall.write("raw/in/new.csv", "1")
    wait_until(lambda: rowcall.sql("SHOW TABLES LIKE 'fired'"))
    assert rowcall.column("SELECT url FROM fired") == [f"{RAW}/in/"]
