"""What Delta adds to Spark's writers, and what they promise here: locks, and all or nothing.

tests/dataframes has what they share with plain Spark.
"""

import json

import pyarrow.parquet
import pytest
from conftest import loop, notebook_task, sql_task
from dataframes.checking import check
from notebooks import output_of


def test_a_schema_grows_only_when_asked_to(rowcall):
    check(
        rowcall,
        """
orders.write.format("delta").saveAsTable("t")
wider = frame("PRICE, ID", "(2.5D, 4)")
for mode in ("append", "overwrite"):
    fails("DELTA_METADATA_MISMATCH", lambda: wider.write.mode(mode).saveAsTable("t"), "`PRICE` DOUBLE")
longer = frame("id", "(4L)").write.mode("overwrite").option("mergeSchema", True)
fails("DELTA_FAILED_TO_MERGE_FIELDS", lambda: longer.saveAsTable("t"), "INT")
fails("DELTA_METADATA_MISMATCH", lambda: orders.write.partitionBy("market").mode("append").saveAsTable("t"))
fails("DELTA_METADATA_MISMATCH", lambda: wider.writeTo("t").append())
fails("TABLE_OR_VIEW_ALREADY_EXISTS", lambda: wider.write.saveAsTable("t", mode="errorifexists"))
assert rows("t") == ORDERS
wider.write.mode("append").option("MERGESCHEMA", "true").saveAsTable("t")
frame("id, item", "(5Y, NULL)").writeTo("t").append()
assert rows("t")[2:] == [(3, "cup", None, None), (4, None, None, 2.5), (5, None, None, None)]
frame("id, paid", "(6, true)").write.mode("overwrite").option("mergeSchema", True).saveAsTable("t")
assert spark.table("t").columns == ["id", "item", "market", "PRICE", "paid"]
assert rows("t") == [(6, None, None, None, True)]
""",
    )


def test_fields_are_added_at_any_depth_even_from_the_table_itself(rowcall):
    check(
        rowcall,
        """
frame("id, s, m", "(1, array(named_struct('a', 1), NULL), map('k', named_struct('x', 1)))").write.saveAsTable("t")
deeper = spark.table("t").selectExpr(
    "id + 1 AS id", "array(named_struct('b', 'new', 'A', s[0].a + 300)) AS s", "map('j', named_struct('y', 2)) AS m")
fails("DELTA_METADATA_MISMATCH", lambda: deeper.write.mode("append").saveAsTable("t"))
deeper.write.mode("append").option("mergeSchema", True).saveAsTable("t")
assert spark.table("t").dtypes[1:] == [("s", "array<struct<a:int,b:string>>"), ("m", "map<string,struct<x:int,y:int>>")]
assert rows("t") == [(1, [(1, None), None], {"k": (1, None)}), (2, [(301, "new")], {"j": (None, 2)})], rows("t")
""",
    )


def test_the_auto_merge_setting_reaches_writers_and_sql(rowcall):
    check(
        rowcall,
        """
key = "spark.databricks.delta.schema.autoMerge.enabled"
frame("id, s", "(1, named_struct('a', 1))").write.saveAsTable("t")
spark.conf.set(key, True)
frame("id, b", "(2, 'x')").write.mode("append").saveAsTable("t")
refusing = frame("id, z", "(9, 9)").write.mode("append").option("mergeSchema", False)
fails("DELTA_METADATA_MISMATCH", lambda: refusing.saveAsTable("t"))
spark.sql('''MERGE INTO t USING (SELECT 1L AS id, named_struct('c', 3, 'a', 2L) AS s, 4 AS d) AS n
  ON t.id = n.id AND t.s.a = 1 WHEN MATCHED THEN UPDATE SET *''')
spark.sql("INSERT INTO t BY NAME SELECT 3 AS id, named_struct('e', 5) AS s")
assert rows("t") == [(1, (2, 3, None), None, 4), (2, None, "x", None), (3, (None, None, 5), None, None)], rows("t")
spark.sql(f"SET {key} = false")
assert spark.conf.get(key) == "false"
fails("DELTA_METADATA_MISMATCH", lambda: frame("id, z", "(9, 9)").writeTo("t").append())
""",
    )


def test_an_overwrite_keeps_the_definition_and_a_replacement_does_not(rowcall):
    check(
        rowcall,
        """
spark.sql('''CREATE TABLE t (n BIGINT GENERATED ALWAYS AS IDENTITY, id INT, item STRING DEFAULT 'none',
  CONSTRAINT small CHECK (id < 9)) PARTITIONED BY (item) TBLPROPERTIES (team = 'sales')''')
def details():
    row = DeltaTable.forName(spark, "t").detail().first()
    return row.partitionColumns, row.clusteringColumns, row.properties.get("team")
frame("id", "(1)").write.mode("overwrite").saveAsTable("t")
assert rows("t") == [(1, 1, "none")] and details() == (["item"], [], "sales")
def redefine(rows):
    rows.write.mode("overwrite").option("overwriteSchema", True).clusterBy("id").saveAsTable("t")
fails("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", lambda: redefine(frame("id", "(10L)")))
assert rows("t") == [(1, 1, "none")]
redefine(spark.table("t").selectExpr("id + 1L AS id"))
assert rows("t") == [(2,)] and details() == ([], ["id"], "sales")
orders.writeTo("t").using("delta").partitionedBy("market").replace()
assert rows("t") == ORDERS and details() == (["market"], [], None)
fails("TABLE_OR_VIEW_NOT_FOUND", orders.writeTo("missing").replace)
orders.writeTo("t").tableProperty("team", "ops").option("delta.appendOnly", "true").createOrReplace()
assert details() == ([], [], "ops")
fails("DELTA_CANNOT_MODIFY_APPEND_ONLY", lambda: redefine(orders))
""",
    )


def test_part_of_a_table_is_replaced(rowcall):
    check(
        rowcall,
        """
def after(write, partitions=("market",)):
    writer = orders.writeTo("t")
    (writer.partitionedBy(*partitions) if partitions else writer).createOrReplace()
    write(frame("market, id", "('NL', 4)", "(NULL, 5)"))
    return [row[0] for row in rows("t")]
def overwriting(**options):
    return lambda new: new.write.mode("overwrite").options(**options).saveAsTable("t")
assert after(overwriting(replaceWhere="id > 1 -- all but the first")) == [1, 4, 5]
fails("DELTA_REPLACE_WHERE_MISMATCH", lambda: after(overwriting(replaceWhere="market = 'NL'")))
assert rows("t") == ORDERS
assert after(overwriting(partitionOverwriteMode="dynamic")) == [2, 4, 5]
assert after(overwriting(partitionOverwriteMode="dynamic"), ()) == [4, 5]
both = overwriting(partitionOverwriteMode="dynamic", replaceWhere="true")
fails("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE", lambda: after(both))
assert after(lambda new: new.writeTo("t").overwritePartitions()) == [2, 4, 5]
assert after(lambda new: new.writeTo("t").overwrite(F.col("id") >= 3)) == [1, 2, 4, 5]
spark.conf.set("spark.sql.sources.partitionOverwriteMode", "DYNAMIC")
assert after(overwriting()) == [2, 4, 5]
assert after(overwriting(replaceWhere="id > 1")) == [1, 4, 5]
assert after(lambda new: new.writeTo("t").overwrite(F.lit(True))) == [2, 4, 5]
""",
    )


def test_a_write_that_fails_leaves_tables_and_files_as_they_were(rowcall):
    rowcall.sql("CREATE VOLUME v")
    check(
        rowcall,
        """
orders.write.saveAsTable("t")
orders.write.partitionBy("market").json("/Volumes/workspace/default/v/kept")
broken = spark.range(300000).selectExpr("int(id) AS id", "1 / (299999 - id) AS late", "string(id % 3) AS market")
for mode, option in [("append", "mergeSchema"), ("overwrite", "mergeSchema"), ("overwrite", "overwriteSchema")]:
    for name in ("t", "unmade"):
        fails("DIVIDE_BY_ZERO", lambda: broken.write.mode(mode).option(option, True).saveAsTable(name))
for mode, partitions, name in [("append", ["market"], "kept"), ("overwrite", [], "kept"), ("error", [], "unmade")]:
    fails("DIVIDE_BY_ZERO", lambda: broken.write.parquet(f"/Volumes/workspace/default/v/{name}", mode, partitions))
assert rows("t") == ORDERS and [table.name for table in spark.catalog.listTables()] == ["t"]
assert spark.read.json("/Volumes/workspace/default/v/kept").count() == 3
""",
    )
    volume = rowcall.home / "volumes/workspace/default/v"
    assert [path.name for path in volume.iterdir()] == ["kept"] and not list(volume.rglob("*.parquet"))


def test_parallel_iterations_make_one_table_and_one_folder_and_lose_nothing(rowcall):
    source = """
n = int(dbutils.widgets.get("n"))
for turn in range(3):
    rows = spark.range(100).selectExpr("id", f"{n} AS c{n}", f"named_struct('f{n}', {turn}) AS s")
    rows.write.mode("append").option("mergeSchema", "true").saveAsTable("wide")
    rows.selectExpr("id", "id % 2 AS odd").write.partitionBy("odd").csv("/Volumes/workspace/default/v/all", "append")
"""
    task = notebook_task("work", rowcall.notebook("work.py", source), {"n": "{{input}}"})
    rowcall("run", rowcall.job([loop(list(range(8)), task, concurrency=8)]))
    counts = ", ".join(f"count_if(c{n} = {n}), sum(s.f{n})" for n in range(8))
    assert rowcall.column(f"SELECT array(count(*), {counts}) FROM wide") == [[2400] + [300] * 16]
    assert rowcall.column("SELECT count(*) FROM csv.`/Volumes/workspace/default/v/all`") == [2400]


def test_delta_table_merges_with_every_clause(rowcall):
    check(
        rowcall,
        """
orders.union(frame("id, item, market", "(4, 'lid', 'NL')", "(5, 'tray', 'BR')")).write.saveAsTable("t")
changes = frame("id, item, gone", "(1, 'urn', false)", "(2, NULL, true)", "(3, 'mug', false)",
    "(6, 'jar', false)", "(7, NULL, true)")
begun = DeltaTable.forName(spark, "t").alias("old").merge(changes.alias("new").filter("id > 0"), "old.id = new.id")
begun.whenMatchedDelete()
counts = (
    begun.whenNotMatchedInsert("NOT gone", {"id": "id", "old.item": F.upper(F.col("new.item"))})
    .whenNotMatchedBySourceDelete(F.col("market") == "BR")
    .whenMatchedDelete(changes["gone"])
    .whenMatchedUpdate(condition="old.market IS NOT NULL", set={"`item`": F.concat("old.item", changes.item)})
    .whenNotMatchedBySourceUpdate(set={"market": F.lit("none")})
    .execute()
)
assert tuple(counts.first()) == (5, 2, 2, 1)
assert rows("t") == [(1, "kettleurn", "NL"), (3, "cup", None), (4, "lid", "none"), (6, "JAR", None)]
fails("NO_MERGE_ACTION_SPECIFIED", begun.execute)
twice = DeltaTable.forName(spark, "t").merge(orders.union(orders).alias("s"), "default.t.id = s.id")
fails("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", twice.whenMatchedUpdateAll().execute)
""",
    )


def test_merges_take_the_columns_of_data_frames_and_evolve(rowcall):
    check(
        rowcall,
        """
orders.write.saveAsTable("t")
table = DeltaTable.forName(spark, "workspace.default.t")
target, source = table.toDF(), frame("id, price", "(1, 2.5D)", "(4, 1D)")
merge = table.merge(source, source["id"] == target["id"]).whenMatchedUpdateAll().whenNotMatchedInsertAll()
fails("DELTA_MERGE_UNRESOLVED_EXPRESSION", merge.execute)
merge.withSchemaEvolution().execute()
assert rows("t") == [(1, "kettle", "NL", 2.5), (2, "teapot", "JP", None), (3, "cup", None, None), (4, None, None, 1.0)]
own = target.filter("id = 1").select((target.id + 1).alias("id"), "price")
table.alias("a").merge(own, own.id == target.id).whenMatchedUpdate(set={"price": own.price * 2}).execute()
table.update(target.id == 3, {"item": F.upper(target.item), "price": "id"})
table.alias("a").delete("a.item IS NULL")
assert rows("t") == [(1, "kettle", "NL", 2.5), (2, "teapot", "JP", 5.0), (3, "CUP", None, 3.0)]

frame("id, paid", "(1, true)", "(9, false)").createOrReplaceTempView("payments")
(spark.table("payments").mergeInto("t", F.expr("t.id = payments.id")).withSchemaEvolution()
    .whenMatched().update({"paid": F.col("payments.paid")}).whenNotMatched().insertAll()
    .whenNotMatchedBySource(F.col("id") == 2).delete().merge())
assert [(row[0], row[4]) for row in rows("t")] == [(1, True), (3, None), (9, False)]
table.optimize().where("id > 0").executeZOrderBy("id")
table.vacuum(168)
table.delete()
assert rows("t") == []
""",
    )


def test_delta_table_builds_a_table(rowcall):
    check(
        rowcall,
        """
from delta import DeltaTable, configure_spark_with_delta_pip
from delta.exceptions import ConcurrentAppendException
assert configure_spark_with_delta_pip(SparkSession.builder).getOrCreate() is spark
def build(builder):
    return (builder.tableName("t").addColumns(orders.schema)
        .addColumn("twice", "INT", generatedAlwaysAs="id * 2", comment="it's")
        .partitionedBy("market").comment("Orders").execute())
assert build(DeltaTable.createIfNotExists(spark)).toDF().isEmpty()
orders.writeTo("t").append()
assert build(DeltaTable.createIfNotExists(spark)).detail().first().description == "Orders"
assert [row[3] for row in rows("t")] == [2, 4, 6]
fails("TABLE_OR_VIEW_ALREADY_EXISTS", lambda: build(DeltaTable.create(spark)))
""",
    )


def test_a_module_of_the_users_may_be_called_delta(rowcall):
    rowcall.write("delta.py", "value = 7")
    assert output_of(rowcall, "import delta\ndbutils.notebook.exit(delta.value)")["result"] == "7"


def test_what_cannot_be_followed_is_refused_by_name(rowcall):
    check(
        rowcall,
        """
orders.write.saveAsTable("t")
table, path = DeltaTable.forName(spark, "t"), "/Volumes/workspace/default/v/x"
for words, action in {
    "spark.catalog.tableExists": lambda: DeltaTable.isDeltaTable(spark, "t"),
    "glom": lambda: orders.rdd.glom(),
    "oracle": lambda: spark.read.jdbc("jdbc:oracle:thin:@127.0.0.1", "t").count(),
    "format orc": lambda: orders.write.orc(path),
    "format parquet": lambda: orders.write.format("parquet").saveAsTable("u"),
    "cloud storage": lambda: orders.write.csv("s3://bucket/x"),
    "option path": lambda: orders.writeTo("t").option("path", path).append(),
    "subquery": lambda: table.delete(F.col("id").isin(spark.range(9))),
    "bucketBy": lambda: orders.write.bucketBy(2, "id").saveAsTable("u"),
    "Did you mean mergeSchema": lambda: orders.write.saveAsTable("t", mode="append", mergeSchemas=True),
    "maxRecordsPerFile": lambda: orders.write.option("maxRecordsPerFile", 1).csv(path),
    "modifiedAfter": lambda: spark.read.option("modifiedAfter", "2024-01-01").csv(path).count(),
}.items():
    fails("UNSUPPORTED_FEATURE", action, words)
fails("DELTA_MISSING_DELTA_TABLE", lambda: DeltaTable.forName(spark, "u"))
assert rows("t") == ORDERS
""",
    )


def test_python_reads_and_writes_local_files(rowcall):
    rowcall.write("in put/day=1/a.csv", "id\n1\n")
    (rowcall.folder / "linked").symlink_to("in put")
    check(
        rowcall,
        f"""
folder = {str(rowcall.folder)!r}
for path in (folder + "/in put", f"file:{{folder}}/in*/", f"file://{{folder}}/linked", "x/../in put"):
    found = spark.read.csv(path, header=True).select("*", "_metadata.file_path")
    assert found.collect() == [("1", 1, f"file:{{folder}}/in%20put/day=1/a.csv")], path
found.selectExpr("struct(day) AS s", "TIMESTAMP'2024-01-31 09:30:00' AS at").write.parquet(folder + "/it's/new")
for path in ("", folder, folder + "/home", "linked", "/Volumes/workspace/default/v/", "/Volumes/a"):
    fails("INVALID_PATH", lambda: orders.write.mode("overwrite").csv(path))
for mode in ("append", "overwrite", "overwrite"):
    orders.write.json("again", mode)
assert spark.read.json("again").count() == 3
orders.write.mode("append").csv("/Volumes/workspace/default/v")
assert spark.read.csv("dbfs:/Volumes/workspace/default/v").count() == 3
""",
    )
    [row] = pyarrow.parquet.read_table(rowcall.folder / "it's/new").to_pylist()
    assert (row["s"], row["at"].isoformat()) == ({"day": 1}, "2024-01-31T09:30:00+00:00")


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM load_files(map('format', 'csv'), '{}/a.csv')",
        "SELECT * FROM load_files(map('format', 'csv', 'basePath', '{}'), '/Volumes/a/b/c')",
        "SAVE FILES '{}/out' OPTIONS (format = 'csv') AS SELECT 1",
    ],
)
def test_sql_alone_cannot_reach_local_files(rowcall, statement):
    rowcall.write("a.csv", "1")
    text = statement.format(rowcall.folder)
    assert "Only an administrator's Python" in rowcall("sql", text, status=1).stderr
    assert "Only an administrator's Python" in json.dumps(
        rowcall.json("run", rowcall.job([sql_task("work", text)]), status=1)
    )
    assert not (rowcall.folder / "out").exists()
