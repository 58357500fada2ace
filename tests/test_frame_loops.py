"""Loops that ask a DataFrame for its columns between steps: what they cost, and that the answers stay right."""

import json
from pathlib import Path
from typing import Any

import interrupting
import pytest
from dataframes import running
from notebooks import allow_caught_refusals, output_of, printed

IMPORTS = "from pyspark.sql import functions as F\n"
# `work` counts the bytes of SQL that are sent, and the steps whose message PySpark makes.
COUNTING = """
import collections, json
from pyspark.sql.connect.plan import LogicalPlan
from rowcall_worker import link
work = collections.Counter()
transfer, create = link.transfer, LogicalPlan._create_proto_relation
def counted_transfer(kind, fields, *others, **options):
    work.update(bytes=len(fields.get("text", "")), calls=1)
    return transfer(kind, fields, *others, **options)
link.transfer = counted_transfer
LogicalPlan._create_proto_relation = lambda plan: work.update(steps=1) or create(plan)
"""
LOOPS = {
    "withColumn": "if c in df.columns: df = df.withColumn(c, F.col(c).cast('double'))",
    "attribute": "df = df.withColumn(c, getattr(df, c) + df[c])",
    "rename": "df = df.withColumnRenamed(c, df.schema[c].name + 'x').withColumnRenamed(c + 'x', c)",
    "drop": "df = df.withColumn('x', F.lit(len(df.dtypes))).filter(F.col('x') > 0).drop('x')",
    "select": "df = df.select([F.col(name).cast('double') if name == c else name for name in df.columns])",
    "selectExpr": "df = df.selectExpr(*[f'CAST({name} AS DOUBLE) AS {name}' for name in df.columns])",
    "fillna": "df = df.fillna(0, [c]) if dict(df.dtypes)[c] == 'bigint' else df",
    "fillna unasked": "df = df.fillna(0, [c]).dropna()",
    "probe": """df = df.withColumn(c, F.col(c) + 1)
        try: df.select("missing").schema
        except Exception: pass""",
    "join": "df = df.join(one.select('c0'), 'c0').select(df.columns)",
    "union": "df = df.unionByName(one.select(df.columns).limit(0)).withColumn(c, F.col(c))",
    "write": "df = df.withColumn(df.columns[1], F.col(c)); spark.sql('INSERT INTO log VALUES (1)')",
}
LENGTHENED = """
def lengthened(df):
    for _ in range(15):
        df = df.select("*")
        df.columns
    return df
"""


@pytest.mark.parametrize("body", LOOPS.values(), ids=LOOPS)
def test_twice_the_steps_are_twice_the_work(rowcall: Any, body: str) -> None:
    rowcall.sql("CREATE TABLE log (n INT); CREATE TABLE t AS SELECT 1L AS c0, 2L AS c1, 3L AS c2, 4L AS c3")
    allow_caught_refusals(rowcall)  # What Rowcall tries out and catches now passes through the counting code.
    source = f"""
def work_for(steps):
    work.clear()
    df = one = spark.table("t")
    for step in range(steps):
        c = f"c{{step % 4}}"
        {body}
    assert df.count() == 1
    return dict(work)
print(json.dumps([work_for(30), work_for(60)]))"""
    short, long = json.loads(printed(rowcall, IMPORTS + COUNTING + source))
    # To go through the whole chain at each step would give four.
    assert max(long[measure] / short[measure] for measure in ("bytes", "calls", "steps")) < 2.5, (short, long)


def test_files_are_not_read_again_for_each_step(rowcall: Any) -> None:
    file = rowcall.folder / "rows.csv"
    file.write_text("a,b\n1,x\n")
    source = f"""
import os
df = lengthened(spark.read.csv({str(file)!r}, header=True, inferSchema=True))
os.remove({str(file)!r})
print(df.withColumn("size", F.col("_metadata.file_size")).dtypes)"""
    assert printed(rowcall, IMPORTS + LENGTHENED + source) == "[('a', 'int'), ('b', 'string'), ('size', 'bigint')]\n"


def test_every_type_comes_through_an_outline(rowcall: Any) -> None:
    rowcall.sql(
        "CREATE TABLE t (short VARCHAR(3), exact DECIMAL(38, 7), local TIMESTAMP_NTZ, any VARIANT, bytes BINARY)"
    )
    source = """
start = spark.table("t").selectExpr(
    "*", "NULL AS void", "array() AS empty", "INTERVAL 1 DAY AS days", "INTERVAL '1-2' YEAR TO MONTH AS months",
    "make_interval(1, 2, 3, 4) AS mixed", "5 AS five", "arrays_zip(array(1), array(2)) AS zipped",
    "named_struct('a: `b', map('k', array(1Y)), 'not', 1, '東京', 2, '1e3', 3, 'a', 4, 'a', 5) AS nested")
def ending(df):
    return df.selectExpr("*", "exact * five", "coalesce(void, short)", "local + days").schema
print(ending(lengthened(start)) == ending(start), len(ending(start)))"""
    assert printed(rowcall, LENGTHENED + source) == "True 16\n"


FUNCTION = "CREATE OR REPLACE TEMPORARY FUNCTION f() RETURN "
CHANGES = {
    "view": ("spark.table('v')", "spark.sql(\"SELECT 'a' AS n\").createOrReplaceTempView('v')"),
    "view by SQL": ("spark.sql('SELECT n FROM v')", "spark.sql(\"CREATE OR REPLACE TEMP VIEW v AS SELECT 'a' AS n\")"),
    "table": ("spark.table('t')", "spark.sql(\"CREATE OR REPLACE TABLE t AS SELECT 'a' AS n\")"),
    "right side": (
        "spark.range(1).crossJoin(spark.table('t')).drop('id')",
        "spark.sql(\"SELECT 'a' AS n\").write.saveAsTable('t', mode='overwrite', overwriteSchema=True)",
    ),
    "subquery": (
        "spark.range(1).selectExpr('(SELECT max(n) FROM t) AS n')",
        "spark.sql(\"CREATE OR REPLACE TABLE t AS SELECT 'a' AS n\")",
    ),
    "frame as subquery": (
        "spark.range(1).select(spark.table('t').scalar().alias('n'))",
        "spark.sql(\"CREATE OR REPLACE TABLE t AS SELECT 'a' AS n\")",
    ),
    "function": ("spark.range(1).selectExpr('f() AS n')", f"spark.sql(\"{FUNCTION} 'a'\")"),
    "function in a cell": ("spark.range(1).selectExpr('f() AS n')", f"%sql {FUNCTION} 'a'"),
    "UDF": ("spark.range(1).selectExpr('f() AS n')", "spark.udf.register('f', lambda: 'a')"),
    "variable": ("spark.range(1).selectExpr('x AS n')", "spark.sql(\"DECLARE OR REPLACE x = 'a'\")"),
}


@pytest.mark.parametrize(("start", "change"), CHANGES.values(), ids=CHANGES)
def test_the_next_step_follows_a_change_of_what_the_chain_reads(rowcall: Any, start: str, change: str) -> None:
    setup = f"%sql CREATE TABLE t AS SELECT 1 AS n; CREATE TEMP VIEW v AS TABLE t; DECLARE x = 1; {FUNCTION} 1"
    before = f"{IMPORTS}{LENGTHENED}df = lengthened({start})\nprint(df.dtypes)"
    after = "print(df.select('n').dtypes, df.first().n)"
    cells = [before, change, after] if change.startswith("%") else [f"{before}\n{change}\n{after}"]
    assert printed(rowcall, setup, *cells) == "[('n', 'int')]\n[('n', 'string')] a\n"


def test_a_pivot_follows_its_rows_and_a_dropped_table_is_missed(rowcall: Any) -> None:
    rowcall.sql("CREATE TABLE t AS SELECT 'a' AS k")
    source = """
df = lengthened(spark.table("t").groupBy().pivot("k").count())
spark.sql("INSERT INTO t VALUES ('b')")
print(df.columns, df.select("*").columns)
spark.sql("DROP TABLE t")
try: df.select("*").columns
except Exception as error: print(error.getCondition())"""
    assert printed(rowcall, LENGTHENED + source) == "['a'] ['a', 'b']\nTABLE_OR_VIEW_NOT_FOUND\n"


def test_a_resumed_loop_makes_the_same_calls_in_each_thread(rowcall: Any) -> None:
    rowcall.sql("CREATE TABLE t (n BIGINT); CREATE TABLE source AS SELECT 0L AS n")
    source = """
from concurrent.futures import ThreadPoolExecutor
shared = lengthened(spark.table("source"))
def load(steps):
    df = shared
    for _ in range(steps):
        df = df.withColumn("n", df.n + 1).fillna(0)
    df.write.mode("append").saveAsTable("t")
with ThreadPoolExecutor(3) as pool:
    list(pool.map(load, [1, 2, 3]))
load(4)
crash()
load(5)"""
    interrupting.run(rowcall, LENGTHENED + source, meanwhile="CREATE OR REPLACE TABLE source AS SELECT 10L AS n")
    assert rowcall.column("SELECT n FROM t ORDER BY n") == [1, 2, 3, 4, 15]


@pytest.mark.parametrize("name", running.NAMES)
def test_outlines_give_what_spark_gave(rowcall: Any, name: str) -> None:
    """The programs that were recorded from Spark are short, so here every plan is made to count as long."""
    rowcall.sql("CREATE VOLUME files")
    allow_caught_refusals(rowcall)
    source = f"""import json, sys
sys.path.append({str(Path(__file__).parent)!r})
from dataframes import running
from rowcall_worker.spark import frame, outlines
outlines._is_short = lambda plan: False
frame.Frame._is_long = lambda frame: bool(frame.typing.below)
dbutils.notebook.exit(json.dumps(running.answers(spark, {name!r}, "/Volumes/workspace/default/files")))"""
    assert running.differences(json.loads(output_of(rowcall, source)["result"]), name) == []
