"""The little of `sc` and RDDs that works."""

import notebooks
from conftest import notebook_task

JSON = """
texts = ['{"b": 1, "a": {"x": [1]}}', ' [{"b": 2.5},\\n{"c": "t"}]', "", "[]", {"b": 4}]
frame = spark.read.json(sc.parallelize(texts))
print(frame.schema.simpleString(), [(row.b, row.c) for row in frame.collect()])
given = spark.read.schema("b INT, _corrupt_record STRING").json(sc.parallelize(['{"b": 1}', "oops"]))
print([tuple(row) for row in given.collect()], spark.read.json(sc.emptyRDD()).count())
"""


def test_calls_that_change_no_answer_pass_with_one_warning(rowcall):
    cell = """spark.sparkContext.setLogLevel("WARN"); sc.setJobDescription("x"); assert sc.defaultParallelism > 0
spark.sql("CREATE OR REPLACE TABLE t (n INT)"); spark.sql("ALTER TABLE t ENABLE PREDICTIVE OPTIMIZATION")
assert spark.read.options(maxCharsPerColumn=-1, numPartitions=4, compression="none").csv("a.csv").count() == 1
import os; print(os.environ["DATABRICKS_RUNTIME_VERSION"])"""
    rowcall.write("a.csv", "1\n")
    path = notebooks.write(rowcall, "n.py", cell)
    said = rowcall("run", path).stderr
    assert said.count("serverless compute would refuse the SparkContext") == 1 and "| client.4.0" in said
    assert "would refuse the SparkContext" in rowcall("run", path, "--strict", status=1).stdout
    said = rowcall(
        "run", rowcall.job([notebook_task("t", path, new_cluster={"spark_version": "15.4.x-scala2.12"})])
    ).stderr
    assert "serverless" not in said and "| 15.4\n" in said


def test_small_rdds_give_sparks_answers(rowcall):
    cell = """rows, seen = spark.range(3).rdd, []
print(rows.isEmpty(), spark.range(0).rdd.isEmpty(), rows.count(), rows.map(lambda row: row.id * 2).collect())
print(rows.flatMap(lambda row: [row.id] * row.id).filter(lambda n: n > 1).take(1), rows.flatMap(list).first())
rows.map(lambda row: seen.append(row)).collect()
print(seen, sc.parallelize([("a", 1)]).toDF(["s", "n"]).first(), spark.createDataFrame(rows).count())"""
    assert notebooks.printed(rowcall, cell, JSON).splitlines() == [
        "False True 3 [0, 2, 4]",
        "[2] 0",
        "[] Row(s='a', n=1) 3",
        "struct<a:struct<x:array<bigint>>,b:double,c:string> [(1.0, None), (2.5, None), (None, 't'), (4.0, None)]",
        "[(1, None), (None, 'oops')] 0",
    ]


def test_json_that_spark_would_keep_as_corrupt_is_an_error(rowcall):
    for texts in ("['{\"a\": 1}', 'oops']", "['1']", "[{'a': True}]"):
        error = notebooks.error_of(rowcall, f"spark.read.json(sc.parallelize({texts})).collect()")
        assert "JSON" in error.upper().replace("SCHEMA_OF_JSON", "") or "MALFORMED" in error, error
