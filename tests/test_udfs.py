"""UDFs and local data, in what Spark's recorded answers cannot show: cells, writes, failures, stops and threads."""

import json
import re

import pytest
from conftest import is_alive, loop, notebook_task, task_states, wait_until
from notebooks import error_of, output_of, printed, run, write

IMPORTS = "import os, time\nfrom pyspark.sql import functions as F\n"


def test_a_sql_cell_calls_a_udf_and_reads_local_data(rowcall):
    source = """import gc
spark.udf.register("shout", lambda text: print("saw", text) or text.upper())
spark.createDataFrame([(2, "b"), (1, "a")], "id int, name string").createOrReplaceTempView("names")
gc.collect()
spark.createDataFrame([(3,)], "id int")"""
    output = output_of(rowcall, source, "%sql SELECT id, shout(name) FROM names")
    assert output["rows"] == [{"id": 2, "shout(name)": "B"}, {"id": 1, "shout(name)": "A"}]
    assert output["stdout"] == "saw b\nsaw a\n"


def test_local_data_and_a_udf_feed_a_merge(rowcall):
    rowcall.sql("CREATE TABLE target AS SELECT * FROM VALUES (1, 'old'), (2, 'kept') AS t(id, name)")
    source = """spark.udf.register("shout", str.upper)
spark.createDataFrame([(1, "new"), (3, "added")], "id int, name string").createOrReplaceTempView("changes")"""
    merge = """%sql MERGE INTO target USING changes ON target.id = changes.id
WHEN MATCHED THEN UPDATE SET name = shout(changes.name) WHEN NOT MATCHED THEN INSERT *"""
    output_of(rowcall, source, merge)
    assert rowcall.column("SELECT name FROM target ORDER BY id") == ["NEW", "kept", "added"]


def test_what_is_lent_is_not_listed_and_ends_with_the_attempt(rowcall):
    source = """print(spark.sql("SHOW USER FUNCTIONS").collect(), end=" ")
frame = spark.createDataFrame([(1,)], "id int").select(F.udf(str)("id"))
frame.collect()
spark.udf.register("mine", str)
print(spark.sql("SHOW TABLES").collect(), spark.sql("SHOW USER FUNCTIONS").collect())"""
    job = rowcall.job([loop([0, 1], notebook_task("work", rowcall.notebook("work.py", IMPORTS + source)))])
    listings = [each["output"]["stdout"] for each in rowcall.iterations(rowcall.json("run", job))]
    assert listings == ["[] [] [Row(function='mine')]\n"] * 2


def test_rows_are_sent_once_and_dropped_with_their_dataframe(rowcall):
    source = """import gc
from rowcall_worker.spark import warehouse
names, register = [], warehouse.register
warehouse.register = lambda *given, **fields: names.append(fields["name"]) or register(*given, **fields)
frame = spark.createDataFrame([(1,)], "id int")
print(frame.count(), frame.union(frame).count(), len(names), spark.table(names[0]).count())
del frame
gc.collect()
spark.createDataFrame([(2,)], "id int")
spark.table(names[0]).count()"""
    attempt = run(rowcall, source, state="FAILED")
    assert attempt["output"]["stdout"] == "1 2 1 1\n"
    assert "TABLE_OR_VIEW_NOT_FOUND" in attempt["error"]


def test_a_dataframe_keeps_the_rows_that_pandas_had_when_it_was_made(rowcall):
    source = """import pandas as pd
given = pd.DataFrame({"n": [1, 2]})
frame = spark.createDataFrame(given)
given.loc[0, "n"] = 9
display(frame)"""
    assert output_of(rowcall, source)["rows"] == [{"n": 1}, {"n": 2}]


FAILING = """def invert(n):
    return 1 / (n - 200_000)
spark.udf.register("invert", invert, "double")
"""
INSERT = "INSERT INTO results SELECT invert(id) FROM numbers"


@pytest.mark.parametrize("statement", [f"spark.sql({INSERT!r})", f"%sql {INSERT}"])
def test_a_write_that_fails_in_a_udf_names_the_line_and_leaves_nothing(rowcall, statement):
    rowcall.sql("CREATE TABLE numbers AS SELECT id FROM range(300000); CREATE TABLE results (x DOUBLE)")
    error = error_of(rowcall, FAILING, statement)
    assert re.search(r"`invert` failed at \S*work.py:3: ZeroDivisionError: division by zero", error)
    assert rowcall.column("SELECT count(*) FROM results") == [0]


def test_a_udfs_exception_has_the_users_traceback_and_can_be_caught(rowcall):
    source = """from pyspark.errors import PythonException
try:
    spark.sql("SELECT invert(200000)").collect()
except PythonException as error:
    print(error)
display(spark.sql("SELECT invert(200002) AS x"))"""
    output = output_of(rowcall, FAILING, source)
    assert 'work.py", line 3, in invert\n    return 1 / (n - 200_000)' in output["stdout"]
    assert "rowcall_worker" not in output["stdout"] and "site-packages" not in output["stdout"]
    assert output["rows"] == [{"x": 0.5}]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("SparkSession.builder.getOrCreate().range(1).count()", "cannot be used inside a UDF"),
        ("dbutils.widgets.getAll()", "cannot be used inside a UDF"),
        ("ThreadPoolExecutor().submit(dbutils.widgets.getAll).result()", "cannot be used inside a UDF"),
        ("spark.range(1).count()", "cannot be used inside a UDF"),
        ("sys.exit(0)", "SystemExit"),
        ("next(iter(()))", "StopIteration"),
        ("numpy.float64(1)", "cannot take a numpy.float64"),
        ("os._exit(7)", "exited with status 7"),
    ],
)
def test_what_a_udf_may_not_do_fails_by_name(rowcall, body, words):
    source = f"""import numpy, sys
from concurrent.futures import ThreadPoolExecutor
from pyspark.sql import SparkSession
spark.range(1).select(F.udf(lambda: {body})()).collect()"""
    assert words in error_of(rowcall, IMPORTS + source)


def test_a_crash_inside_a_udf_of_a_sql_cell_is_named(rowcall):
    source = "spark.udf.register('crash', lambda: os.kill(os.getpid(), 11))"
    assert "SIGSEGV" in error_of(rowcall, IMPORTS + source, "%sql SELECT crash()")


@pytest.mark.parametrize("statement", ["spark.sql({!r})", "%sql {}"])
def test_a_cancel_during_a_udf_ends_python_and_frees_the_table(rowcall, statement):
    rowcall.sql("CREATE TABLE t AS SELECT id FROM range(300000)")
    source = """def wait(n):
    os.symlink(str(os.getpid()), "waiting")
    time.sleep(10_000)
spark.udf.register("wait", wait, "long")"""
    path = write(rowcall, "work.py", IMPORTS + source, statement.format("UPDATE t SET id = wait(id)"))
    running = rowcall.start("run", rowcall.job([notebook_task("work", path)]), "--json")
    wait_until((rowcall.folder / "waiting").is_symlink)
    assert rowcall.column("SELECT count(id) FROM t") == [300_000]
    rowcall("runs", "cancel", 1)
    assert json.loads(rowcall.finish(running, 1).stdout)["state"]["result_state"] == "CANCELED"
    wait_until(lambda: not is_alive((rowcall.folder / "waiting").readlink()))
    assert rowcall.sql("UPDATE t SET id = id + 1; SELECT min(id) AS id FROM t") == [{"id": 1}]


def test_a_timeout_during_a_udf_ends_the_attempt(rowcall):
    path = rowcall.notebook("work.py", IMPORTS + "spark.range(1).select(F.udf(lambda: time.sleep(10_000))()).show()")
    job = rowcall.job([notebook_task("work", path, timeout_seconds=5)])
    assert task_states(rowcall.json("run", job, status=1)) == {"work": "TIMEDOUT"}


def test_parallel_attempts_and_threads_call_their_own_udfs_on_one_table(rowcall):
    rowcall.sql("CREATE TABLE numbers AS SELECT id FROM range(260000); CREATE TABLE sums (k INT, total BIGINT)")
    source = """from concurrent.futures import ThreadPoolExecutor
k = int(dbutils.widgets.get("k"))
def work(step):
    add = F.pandas_udf(lambda ids: print("x" * 1000) or ids + k + step, "long")
    frame = spark.table("numbers").select("id", add("id").alias("sum")).toPandas()
    return set(frame["sum"] - frame.id)
assert list(ThreadPoolExecutor(2).map(work, (0, 10))) == [{k}, {k + 10}]
spark.udf.register("own", F.pandas_udf(lambda ids: ids * 0 + k, "long"))
spark.sql("DELETE FROM sums WHERE own(total) < 0")
spark.sql("INSERT INTO sums SELECT :k, sum(own(id)) FROM numbers", args={"k": k})"""
    body = notebook_task("work", rowcall.notebook("work.py", IMPORTS + source), {"k": "{{input}}"})
    rowcall("run", rowcall.job([loop([1, 2, 3], body, concurrency=3)]))
    assert rowcall.column("SELECT total FROM sums ORDER BY k") == [260_000, 520_000, 780_000]


def test_a_restart_of_python_keeps_local_rows_and_ends_udfs(rowcall):
    source = """spark.udf.register("text", str)
spark.createDataFrame([(1,)], "id int").createOrReplaceTempView("kept")
dbutils.library.restartPython()"""
    cells = source, "display(spark.table('kept'))", "%sql SELECT text(id) FROM kept"
    attempt = run(rowcall, *cells, state="FAILED")
    assert attempt["output"]["rows"] == [{"id": 1}]
    assert "`text` ended when Python was restarted" in attempt["error"]


def test_a_script_can_handle_a_udfs_exception_and_call_it_again(rowcall):
    script = """%sql BEGIN
DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT invert(200001) AS x;
SELECT invert(200000);
END"""
    assert output_of(rowcall, FAILING, script)["rows"] == [{"x": 1}]


def test_foreach_visits_each_row(rowcall):
    source = """spark.range(2).foreach(print)
spark.range(3).foreachPartition(lambda rows: print([row.id for row in rows]))"""
    assert printed(rowcall, source) == "Row(id=0)\nRow(id=1)\n[0, 1, 2]\n"


def test_a_cached_dataframe_calls_its_udf_once(rowcall):
    source = """frame = spark.range(2).select(F.udf(print)("id").alias("x")).cache()
frame.collect(), frame.filter("x IS NULL").collect()"""
    assert printed(rowcall, IMPORTS + source) == "0\n1\n"


def test_an_iterator_udf_sets_up_once_and_ends_with_its_statement(rowcall):
    source = """from typing import Iterator
import pandas as pd
@F.pandas_udf("long")
def copy(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    print("begin")
    yield from batches
    print("end")
print(spark.range(10_000).select(F.sum(copy("id"))).first()[0])"""
    assert printed(rowcall, IMPORTS + source) == "begin\nend\n49995000\n"


def test_a_pandas_udf_gets_no_more_rows_than_the_setting_allows(rowcall):
    source = """spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 4)
size = F.pandas_udf(lambda ids: ids * 0 + len(ids), "long")
print([row[0] for row in spark.range(6).select(size("id")).collect()])"""
    assert printed(rowcall, IMPORTS + source) == "[4, 4, 4, 4, 2, 2]\n"


def test_display_and_show_stop_calling_a_udf_once_they_have_their_rows(rowcall):
    source = """endless = spark.range(10**15).select(F.udf(lambda n: n + 1, "long")("id").alias("n"))
endless.show(1)
display(endless)"""
    output = output_of(rowcall, IMPORTS + source)
    assert output["rows"][:2] == [{"n": 1}, {"n": 2}] and "only showing top 1 row" in output["stdout"]


def test_to_local_iterator_holds_only_a_part_of_the_result(rowcall):
    source = """import tracemalloc
tracemalloc.start()
print(sum(len(row.text) for row in spark.range(40_000).selectExpr("repeat('x', 1000) AS text").toLocalIterator()))
print(tracemalloc.get_traced_memory()[1] < 20_000_000)"""
    assert printed(rowcall, source) == "40000000\nTrue\n"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("grouped.cogroup(grouped).applyInPandas(lambda a, b: a, 'id long').collect()", "cogroup"),
        ("grouped.applyInPandasWithState(len, 'id long', 'n long', 'append', 'NoTimeout').collect()", "WithState"),
        ("F.udtf(type('T', (), {'eval': lambda self: [(1,)]}), returnType='n int')().collect()", "table function"),
        ("spark.udf.registerJavaFunction('f', 'a.B')", "Java"),
    ],
)
def test_other_kinds_of_udf_are_refused_by_name(rowcall, source, name):
    error = error_of(rowcall, IMPORTS + "grouped = spark.range(1).groupBy('id')\n" + source)
    assert "UNSUPPORTED_FEATURE" in error and name in error


def test_an_object_that_only_java_could_spell_is_refused_as_a_string(rowcall):
    error = error_of(rowcall, IMPORTS + "spark.range(1).select(F.udf(lambda n: (n, n))('id')).collect()")
    assert "UNSUPPORTED_FEATURE" in error and "a tuple as the STRING result of a UDF is not supported" in error
    assert "PYTHON_UDF_ERROR" not in error


def test_a_refusal_of_a_udfs_result_fails_the_attempt_even_if_it_is_caught(rowcall):
    source = """import contextlib, datetime
with contextlib.suppress(Exception):
    spark.range(1).select(F.udf(lambda n: datetime.date.min)('id')).collect()"""
    error = error_of(rowcall, IMPORTS + source)
    assert "a date as the STRING result" in error and "The code caught this" in error


def test_dataframe_writers_call_a_udf_once_for_each_row_and_keep_the_table_if_it_fails(rowcall):
    source = """from delta.tables import DeltaTable
shout = F.udf(lambda name: print(name) or name.upper())
def names(*rows):
    return spark.createDataFrame(rows, "id int, name string").withColumn("name", shout("name"))
names((1, "a")).write.saveAsTable("t")
names((2, "b")).write.mode("append").saveAsTable("t")
merge = DeltaTable.forName(spark, "t").merge(names((2, "c"), (3, "d")).alias("s"), "t.id = s.id")
merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()
names((4, None)).write.mode("overwrite").saveAsTable("t")"""
    attempt = run(rowcall, IMPORTS + source, state="FAILED")
    assert "'NoneType' object has no attribute 'upper'" in attempt["error"]
    assert attempt["output"]["stdout"].split() == ["a", "b", "c", "d", "None"]
    assert rowcall.column("SELECT name FROM t ORDER BY id") == ["A", "C", "D"]
