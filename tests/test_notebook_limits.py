"""What a notebook may not do, and what keeps attempts apart."""

import pytest
from conftest import loop, notebook_task
from notebooks import error_of, write

REFUSED = [
    ("sc.textFile('a')", "SparkContext"),
    ("spark.sparkContext.broadcast(1)", "SparkContext"),
    ("import pyspark; pyspark.SparkContext.getOrCreate()", "SparkContext"),
    ("%sql SELECT * FROM cloud_files('/Volumes/a/b/c', 'json')", "cloud_files"),
    ("%scala val x = 1", "%scala"),
    ("%r x <- 1", "%r"),
]


def test_what_cannot_run_is_refused_by_name_with_its_cell_and_line(rowcall):
    paths = [write(rowcall, f"n{at}.py", "x = 1", cell) for at, (cell, _) in enumerate(REFUSED)]
    job = rowcall.job([notebook_task(path[:-3], path) for path in paths])
    warnings = rowcall("validate", job).stderr.splitlines()
    rowcall("run", job, status=1)
    for path, (_, name) in zip(paths, REFUSED, strict=True):
        for said in ([rowcall.json("logs", 1, path[:-3])["error"]], warnings):
            wanted = (f"/{path}:6", "unsupported_feature", name.lower(), "(cell 2)")
            assert any(all(part.lower() in line.lower() for part in wanted) for line in said), (path, said)


def test_a_refusal_names_the_cell_that_holds_the_line(rowcall):
    assert "work.py:2: [UNSUPPORTED_FEATURE]" in (error := error_of(rowcall, "def f(): sc.addFile(1)", "f()"))
    assert "(cell 1)" in error


@pytest.mark.parametrize("name", ["n.scala", "n.r"])
def test_a_whole_notebook_in_another_language_is_refused(rowcall, name):
    mark = "//" if name.endswith("scala") else "#"
    job = rowcall.job([notebook_task("work", rowcall.write(name, f"{mark} Databricks notebook source\nprint(1)\n"))])
    assert "not Scala or R" in rowcall("validate", job).stderr
    assert f"{name}:2" in rowcall("run", job, status=1).stdout


def test_validate_warns_of_code_and_not_of_mentions(rowcall):
    cells = [
        "# sc.textFile\nnote = '''sc.broadcast\n''' + \"sparkContext._jvm\"",
        "sc = StandardScaler()\nsc.fit(rdd), frame.rdd_count",
        "%md Uses `sc.textFile`",
        "%sql SELECT 'cloud_files(' -- cloud_files(",
        "%sh echo sc.textFile",
    ]
    tasks = [notebook_task("work", write(rowcall, "work.py", *cells))]
    assert rowcall.json("validate", rowcall.job(tasks)) == []
    write(rowcall, "lib.py", "%sql\nSELECT * FROM\ncloud_files('a')")
    write(rowcall, "work.py", "%run ./lib")
    tasks.append({"task_key": "script", "spark_python_task": {"python_file": rowcall.write("s.py", "\nsc . textFile")}})
    said = rowcall("validate", rowcall.job(tasks)).stderr
    assert "lib.py:4" in said and "s.py:2" in said


def test_a_memory_limit_fails_only_the_attempt_that_passes_it(rowcall):
    cell = """import subprocess, sys
hoard = "import time; kept = b'x' * 400 * 2**20; time.sleep(600)"
how = dbutils.widgets.get("how")
if how == "itself": exec(hoard)
if how == "child": subprocess.run([sys.executable, "-c", hoard])
print(spark.range(1000).toPandas().size)"""
    nested = notebook_task("work", write(rowcall, "work.py", cell), {"how": "{{input}}"})
    job = rowcall.job([loop(["itself", "child", "modest"], nested, concurrency=3)])
    rowcall.write("rowcall.yml", {"jobs": {"job": {"memory_limit_mib": 256}}})
    itself, child, modest = rowcall.iterations(rowcall.json("run", job, status=1))
    assert all("more than the memory limit of 256 MiB" in each["error"] for each in (itself, child))
    assert (modest["state"], modest["output"]["stdout"]) == ("SUCCESS", "1000\n")
    rowcall.write("rowcall.yml", {"jobs": {"job": {"memory_limit_mib": "2 GB"}}})
    assert "'memory_limit_mib' must be a whole number" in rowcall("validate", job, status=2).stderr


@pytest.mark.parametrize("concurrency", [1, 3])
def test_iterations_share_no_widgets_views_settings_globals_or_environment(rowcall, concurrency):
    look = """import builtins, os, helper
def look():
    return [
        "mine" in dbutils.widgets.getAll(),
        spark.catalog.tableExists("framed"),
        spark.catalog.tableExists("written"),
        spark.conf.get("my.setting", None) is not None,
        spark.sql("SELECT current_timezone()").first()[0] == "Asia/Tokyo",
        spark.sql("SELECT current_catalog()").first()[0] == "main",
        "mine" in globals(),
        hasattr(builtins, "mine"),
        hasattr(helper, "mine"),
        "MINE" in os.environ,
        os.getcwd() == "/",
    ]
print(set(look()))"""
    change = """dbutils.widgets.text("mine", "")
spark.range(1).createTempView("framed")
spark.conf.set("my.setting", "1"), spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
mine = builtins.mine = helper.mine = os.environ["MINE"] = "1"
os.chdir("/")"""
    rowcall.write("helper.py", "")
    sql = "%sql CREATE TEMPORARY VIEW written AS SELECT 1; USE CATALOG main"
    nested = notebook_task("work", write(rowcall, "work.py", look, change, sql, "print(set(look()))"))
    done = rowcall.json("run", rowcall.job([loop(list(range(4)), nested, concurrency)]))
    assert [each["output"]["stdout"] for each in rowcall.iterations(done)] == ["{False}\n{True}\n"] * 4
