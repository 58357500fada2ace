"""Streams that real Spark and Delta Lake can run too. What each yields there is in recorded.json."""

import shutil
import threading
from pathlib import Path

from pyspark.sql import functions as f
from streams.helping import batches, columns, failure, finish, kind_of_failure, put, rows

PROGRAMS = {}


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def numbers(spark, folder, **options):
    return spark.readStream.schema("id INT").options(**options).json(f"{folder}/in")


def history(spark, table):
    found = spark.sql(f"DESCRIBE HISTORY {table}").orderBy("version").collect()
    return [[each.operation, *map(each.operationParameters.get, ("outputMode", "epochId"))] for each in found]


@program
def files_go_to_a_table_once(spark, folder):
    put(f"{folder}/in/b.json", {"id": 1}, {"id": 2})
    put(f"{folder}/in/_hidden.json", {"id": 9})
    put(f"{folder}/in/below/x.json", {"id": 8})
    for name in ("a", "c", None):
        if name:
            put(f"{folder}/in/{name}.json", {"id": ord(name)})
        yield finish(numbers(spark, folder).writeStream, f"{folder}/mark", "t"), rows(spark.table("t"))
    yield history(spark, "t")
    shutil.rmtree(f"{folder}/mark")
    yield finish(numbers(spark, folder).writeStream, f"{folder}/mark", "t"), spark.table("t").count()


@program
def caps_cut_files_into_batches(spark, folder):
    for number in (3, 1, 2, 5, 4):
        put(f"{folder}/in/{number}.json", {"id": number})
    yield batches(numbers(spark, folder, maxFilesPerTrigger=2), f"{folder}/a")
    yield batches(numbers(spark, folder, maxFilesPerTrigger=2), f"{folder}/b", once=True)
    yield batches(numbers(spark, folder, maxFilesPerTrigger=2, latestFirst=True), f"{folder}/c")
    yield batches(numbers(spark, folder, maxBytesPerTrigger=25), f"{folder}/d")
    yield batches(numbers(spark, folder, maxBytesPerTrigger=3), f"{folder}/e")


@program
def a_file_is_known_by_its_path(spark, folder):
    put(f"{folder}/in/a.json", {"id": 1})
    options = {"recursiveFileLookup": True}
    for name, number in (None, 0), ("a.json", 2), ("again/a.json", 3):
        if name:
            put(f"{folder}/in/{name}", {"id": number})
        yield batches(numbers(spark, folder, **options), f"{folder}/path")
        yield batches(numbers(spark, folder, fileNameOnly=True, **options), f"{folder}/name")


@program
def files_that_are_far_older_than_the_newest_are_left_out(spark, folder):
    put(f"{folder}/old.json", {"id": 1})
    for number in range(5):
        put(f"{folder}/in/{number}.json", {"id": 2})
    yield batches(numbers(spark, folder, maxFileAge="3s"), f"{folder}/mark")
    shutil.move(f"{folder}/old.json", f"{folder}/in")
    yield batches(numbers(spark, folder, maxFileAge="3s"), f"{folder}/mark")


@program
def files_need_a_schema_and_a_folder(spark, folder):
    yield failure(lambda: numbers(spark, folder).columns)
    put(f"{folder}/in/a.csv", "id,name", "1,one")
    yield kind_of_failure(lambda: spark.readStream.csv(f"{folder}/in").columns)
    yield batches(spark.readStream.text(f"{folder}/in"), f"{folder}/text")
    spark.conf.set("spark.sql.streaming.schemaInference", "true")
    inferred = spark.readStream.options(header=True, inferSchema=True).csv(f"{folder}/in")
    yield columns(inferred), batches(inferred, f"{folder}/csv")
    spark.conf.unset("spark.sql.streaming.schemaInference")


@program
def partitions_patterns_and_metadata(spark, folder):
    put(f"{folder}/in/day=1/a.json", {"id": 1})
    put(f"{folder}/in/day=2/b.json", {"id": 2})
    put(f"{folder}/in/day=2/c.txt", {"id": 3})
    found = numbers(spark, folder, pathGlobFilter="*.json")
    yield columns(found), batches(found.select("*", "_metadata.file_name"), f"{folder}/a")
    typed = spark.readStream.schema("day STRING, id INT").json(f"{folder}/in")
    yield columns(typed), batches(typed, f"{folder}/b")
    patterned = spark.readStream.schema("id INT").json(f"{folder}/in/*/{{a,c}}.*")
    yield columns(patterned), batches(patterned, f"{folder}/c")


@program
def appends_to_a_table_follow_its_snapshot(spark, folder):
    spark.sql("CREATE TABLE t (id INT)")
    yield batches(spark.readStream.table("t"), f"{folder}/empty")
    spark.sql("INSERT INTO t VALUES (1), (2)")
    spark.sql("UPDATE t SET id = 3 WHERE id = 2")
    yield batches(spark.readStream.table("t"), f"{folder}/mark")
    yield batches(spark.readStream.table("t"), f"{folder}/mark")
    spark.sql("INSERT INTO t VALUES (4)")
    spark.sql("MERGE INTO t USING (SELECT 5 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *")
    spark.sql("OPTIMIZE t")
    spark.sql("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b')")
    yield batches(spark.readStream.table("t"), f"{folder}/mark")
    for number in 6, 7, 8:
        spark.sql(f"INSERT INTO t VALUES ({number})")
    yield batches(spark.readStream.option("maxFilesPerTrigger", 2).table("t"), f"{folder}/mark")


def _changes(spark, folder, name, layout):
    changes = {
        "update": "UPDATE {} SET id = 7 WHERE id = 1",
        "delete": "DELETE FROM {} WHERE id = 1",
        "empty": "DELETE FROM {}",
        "overwrite": "INSERT OVERWRITE {} VALUES (7)",
    }
    for kind, change in changes.items():
        table = f"{name}_{kind}"
        spark.sql(f"CREATE TABLE {table} {layout.format(table)} AS SELECT explode(array(1, 2)) AS id")
        mark = f"{folder}/{table}.mark"
        batches(spark.readStream.table(table), mark)
        spark.sql(change.format(table))
        spark.sql(f"INSERT INTO {table} VALUES (9)")
        yield kind, failure(lambda table=table, mark=mark: batches(spark.readStream.table(table), mark))
        skipping = batches(spark.readStream.option("skipChangeCommits", True).table(table), mark)
        yield [row for _, found in skipping for row in found]


@program
def a_change_stops_the_stream_unless_it_is_skipped(spark, folder):
    yield from _changes(spark, folder, "managed", "")


@program
def a_change_in_a_folder_stops_the_stream_unless_it_is_skipped(spark, folder):
    yield from _changes(spark, folder, "outside", f"LOCATION '{folder}/{{}}'")


@program
def deleted_partitions_can_be_ignored(spark, folder):
    spark.sql("CREATE TABLE t (id INT, day INT) PARTITIONED BY (day)")
    spark.sql("INSERT INTO t VALUES (1, 1), (2, 2)")
    batches(spark.readStream.table("t"), f"{folder}/mark")
    spark.sql("DELETE FROM t WHERE day = 1")
    spark.sql("INSERT INTO t VALUES (3, 3)")
    yield failure(lambda: batches(spark.readStream.table("t"), f"{folder}/mark"))
    yield batches(spark.readStream.option("ignoreDeletes", True).table("t"), f"{folder}/mark")
    spark.sql("UPDATE t SET id = 4 WHERE id = 3")
    yield batches(spark.readStream.option("ignoreChanges", True).table("t"), f"{folder}/mark")


@program
def a_stream_can_start_at_a_version(spark, folder):
    spark.sql("CREATE TABLE t (id INT)")
    for number in 1, 2, 3:
        spark.sql(f"INSERT INTO t VALUES ({number})")

    def start(mark, **options):
        return batches(spark.readStream.options(**options).table("t"), f"{folder}/{mark}")

    yield start("a", startingVersion=2)
    yield start("b", startingVersion=0)
    yield start("c", startingTimestamp="2000-01-01")
    yield start("d", startingVersion="latest")
    spark.sql("INSERT INTO t VALUES (4)")
    yield start("a", startingVersion=1)
    yield start("d", startingVersion="latest")
    yield failure(lambda: start("e", startingVersion=99))[1]
    yield failure(lambda: start("f", startingVersion=1, startingTimestamp="2000-01-01"))[1]


def _feed(spark, folder, layout):
    spark.sql(f"CREATE TABLE t (id INT, v STRING) {layout} TBLPROPERTIES (delta.enableChangeDataFeed = true)")
    spark.sql("INSERT INTO t VALUES (1, 'a')")
    spark.sql("INSERT INTO t VALUES (2, 'b')")

    def feed(**options):
        return spark.readStream.options(readChangeFeed=True, **options).table("t")

    yield columns(feed())
    yield batches(feed().drop("_commit_timestamp"), f"{folder}/mark")
    spark.sql("UPDATE t SET v = 'c' WHERE id = 1")
    spark.sql("DELETE FROM t WHERE id = 2")
    yield batches(feed().drop("_commit_timestamp"), f"{folder}/mark")
    yield batches(feed(startingVersion=2).drop("_commit_timestamp"), f"{folder}/other")


@program
def the_change_feed_streams(spark, folder):
    yield from _feed(spark, folder, "")
    spark.sql("CREATE TABLE plain AS SELECT 1 AS id")
    yield failure(lambda: batches(spark.readStream.option("readChangeFeed", True).table("plain"), f"{folder}/x"))[1]


@program
def the_change_feed_of_a_folder_streams(spark, folder):
    yield from _feed(spark, folder, f"LOCATION '{folder}/t'")


@program
def a_source_may_gain_columns_but_not_be_another(spark, folder):
    spark.sql("CREATE TABLE t AS SELECT 1 AS id")
    batches(spark.readStream.table("t"), f"{folder}/mark")
    spark.sql("INSERT INTO t VALUES (2)")
    spark.sql("ALTER TABLE t ADD COLUMN name STRING")
    spark.sql("INSERT INTO t VALUES (3, 'c')")
    yield batches(spark.readStream.table("t"), f"{folder}/mark")
    spark.sql("DROP TABLE t")
    spark.sql("CREATE TABLE t AS SELECT 1 AS id")
    yield failure(lambda: batches(spark.readStream.table("t"), f"{folder}/mark"))[1]


@program
def delta_folders_are_sources_and_sinks(spark, folder):
    for start in 0, 2:
        spark.range(start, start + 2).write.format("delta").mode("append").save(f"{folder}/a")
        source = spark.readStream.format("delta").load(f"{folder}/a").withColumn("odd", f.col("id") % 2)
        yield finish(source.writeStream.format("delta").partitionBy("odd"), f"{folder}/b/_mark", path=f"{folder}/b")
    yield rows(spark.read.format("delta").load(f"{folder}/b")), history(spark, f"delta.`{folder}/b`")
    yield sorted(each.name for each in Path(f"{folder}/b").glob("odd=*"))


@program
def a_sink_casts_and_merges_schemas(spark, folder):
    spark.sql("CREATE TABLE t (id BIGINT, other STRING)")
    put(f"{folder}/in/a.json", {"id": 1})
    finish(numbers(spark, folder).writeStream, f"{folder}/mark", "t")
    put(f"{folder}/in/b.json", {"id": 2})
    wider = numbers(spark, folder).withColumn("more", f.lit("x"))
    yield kind_of_failure(lambda: finish(wider.writeStream, f"{folder}/mark", "t"))
    finish(wider.writeStream.option("mergeSchema", True), f"{folder}/mark", "t")  # Delta counts no rows that it casts.
    yield columns(spark.table("t")), rows(spark.table("t"))
    as_text = numbers(spark, folder).selectExpr("CAST(id + 10 AS STRING) AS id")
    finish(as_text.writeStream.format("delta"), f"{folder}/text", "t")
    yield rows(spark.table("t").select("id"))


@program
def a_table_is_made_before_any_row_comes(spark, folder):
    Path(f"{folder}/in").mkdir()
    source = numbers(spark, folder).withColumn("day", f.lit(1))
    yield finish(source.writeStream.partitionBy("day"), f"{folder}/mark", "t")
    yield columns(spark.table("t")), spark.sql("DESCRIBE DETAIL t").first().partitionColumns


@program
def files_and_memory_are_sinks(spark, folder):
    for number in 1, 2:
        put(f"{folder}/in/{number}.json", {"id": number})
        source = numbers(spark, folder).withColumn("odd", f.col("id") % 2)
        for kind in "parquet", "json":
            finish(source.writeStream.format(kind).partitionBy("odd"), f"{folder}/{kind}.mark", path=f"{folder}/{kind}")
            yield rows(spark.read.format(kind).load(f"{folder}/{kind}"))
    writer = numbers(spark, folder, maxFilesPerTrigger=1).writeStream.format("memory").queryName("seen")
    writer.trigger(availableNow=True).start().awaitTermination()
    yield rows(spark.table("seen"))
    spark.catalog.dropTempView("seen")


@program
def stateless_steps_and_static_joins(spark, folder):
    put(f"{folder}/in/a.json", {"id": 1}, {"id": 2}, {"id": 3})
    put(f"{folder}/more/a.json", {"id": 4})
    spark.sql("CREATE TABLE names AS SELECT * FROM VALUES (1, 'one'), (1, 'uno'), (4, 'four') AS v(id, name)")
    source = numbers(spark, folder)
    both = source.union(spark.readStream.schema("id INT").json(f"{folder}/more"))
    yield source.isStreaming, spark.table("names").isStreaming, both.select("id").isStreaming
    yield batches(both.join(spark.table("names").groupBy("id").count(), "id", "left"), f"{folder}/a")
    yield batches(source.where("id > 1").select(f.explode(f.sequence(f.lit(2), "id"))), f"{folder}/b")
    yield batches(source.unionByName(source.selectExpr("-id AS id")), f"{folder}/c")
    source.createOrReplaceTempView("arriving")
    chosen = spark.sql("SELECT id * 2 AS twice FROM arriving WHERE id IN (SELECT id FROM names)")
    yield chosen.isStreaming, batches(chosen, f"{folder}/d")
    yield batches(
        source.withColumn("at", f.current_timestamp()).withWatermark("at", "1 hour").drop("at"), f"{folder}/e"
    )
    spark.catalog.dropTempView("arriving")


@program
def duplicates_are_dropped_across_batches(spark, folder):
    Path(f"{folder}/in").mkdir()
    source = spark.readStream.schema("id INT, v STRING").json(f"{folder}/in")
    arrivals = [[(1, "a"), (1, "b"), (None, "n")], [(1, "a"), (2, "c"), (None, "m")], [(2, "c")]]
    for number, arrived in enumerate(arrivals):
        put(f"{folder}/in/{number}.json", *({"id": key, "v": v} for key, v in arrived))
        yield batches(source.dropDuplicates(["id"]), f"{folder}/key")
        yield batches(source.distinct(), f"{folder}/all")
        yield batches(source.select("v").dropDuplicates().selectExpr("upper(v)"), f"{folder}/one")


@program
def complete_aggregates_count_every_batch(spark, folder):
    for number in 1, 2, 3:
        put(f"{folder}/in/{number}.json", {"id": number}, {"id": 1})
        source = numbers(spark, folder)
        grouped = source.groupBy((f.col("id") % 2).alias("odd")).agg(f.count("*").alias("n"), f.avg("id").alias("mean"))
        yield finish(grouped.writeStream.outputMode("complete"), f"{folder}/table", "t"), rows(spark.table("t"))
        yield batches(source.agg(f.sum("id"), f.max("id")), f"{folder}/whole", "complete")
        yield batches(grouped.where("n > 1").orderBy(f.desc("n")).limit(1), f"{folder}/top", "complete")
        yield batches(source.dropDuplicates().groupBy().count(), f"{folder}/distinct", "complete")
        Path(f"{folder}/in/{number}.json").unlink()
    yield history(spark, "t")


@program
def what_spark_rejects_is_rejected(spark, folder):
    put(f"{folder}/in/a.json", {"id": 1})
    source, static = numbers(spark, folder), spark.range(3)
    for number, (frame, mode) in enumerate(
        [
            (source, "complete"),
            (source.groupBy("id").count(), "append"),
            (source.orderBy("id"), "append"),
            (source.selectExpr("row_number() OVER (ORDER BY id)"), "append"),
            (static.join(source, "id", "left"), "append"),
            (source.join(static, "id", "full"), "append"),
            (source.union(static), "append"),
            (static.exceptAll(source), "append"),
            (source.agg(f.countDistinct("id")), "complete"),
        ]
    ):
        yield kind_of_failure(lambda number=number, frame=frame, mode=mode: batches(frame, f"{folder}/{number}", mode))
    yield kind_of_failure(source.count)
    yield kind_of_failure(lambda: source.write.saveAsTable("t"))
    yield failure(lambda: batches(static, f"{folder}/static"))
    yield kind_of_failure(lambda: source.writeStream.trigger(availableNow=True).toTable("t"))
    yield kind_of_failure(lambda: finish(source.writeStream.outputMode("update"), f"{folder}/update", "t"))


@program
def a_failed_batch_comes_again_as_it_was(spark, folder):
    put(f"{folder}/in/a.json", {"id": 1})
    put(f"{folder}/in/b.json", {"id": 2})

    def fail_on_two(batch, _):
        if batch.first().id == 2:
            raise ValueError("not yet")

    writer = numbers(spark, folder, maxFilesPerTrigger=1).writeStream.foreachBatch(fail_on_two)
    query = writer.option("checkpointLocation", f"{folder}/mark").trigger(availableNow=True).start()
    yield kind_of_failure(query.awaitTermination), query.isActive, "not yet" in str(query.exception())
    yield query.exception().getCondition() in ("STREAM_FAILED", None), query.status["isTriggerActive"]
    put(f"{folder}/in/c.json", {"id": 3})
    yield batches(numbers(spark, folder), f"{folder}/mark")


@program
def each_stream_has_a_session_of_its_own(spark, folder):
    put(f"{folder}/in/a.json", {"id": 1})
    meeting = threading.Barrier(2, timeout=120)

    def copy_to(table):
        def copy(batch, _):
            batch.createOrReplaceTempView("updates")
            meeting.wait()
            batch.sparkSession.sql(f"CREATE TABLE {table} AS SELECT * FROM updates")

        return copy

    queries = [
        numbers(spark, folder)
        .selectExpr(f"'{table}' AS name")
        .writeStream.foreachBatch(copy_to(table))
        .option("checkpointLocation", f"{folder}/{table}")
        .trigger(availableNow=True)
        .start()
        for table in ("a", "b")
    ]
    yield [query.awaitTermination(120) for query in queries]
    yield rows(spark.table("a")), rows(spark.table("b")), spark.catalog.tableExists("updates")


@program
def a_stream_without_an_end_runs_until_it_is_stopped(spark, folder):
    spark.sql("CREATE TABLE a AS SELECT 1 AS id")

    def start():
        writer = spark.readStream.table("a").writeStream.queryName("copying")
        return (
            writer.option("checkpointLocation", f"{folder}/mark").trigger(processingTime="50 milliseconds").toTable("b")
        )

    query = start()
    query.processAllAvailable()
    yield query.name, query.isActive, query.awaitTermination(0.1), rows(spark.table("b"))
    yield [each.name for each in spark.streams.active], spark.streams.get(query.id).runId == query.runId
    spark.sql("INSERT INTO a VALUES (2), (3)")
    query.processAllAvailable()
    progress = [each for each in query.recentProgress if each["numInputRows"]][-1]
    yield progress["batchId"], progress.numInputRows, progress["sources"][0]["numInputRows"], progress["name"]
    query.stop()
    yield query.isActive, query.status, query.exception(), spark.streams.active, query.awaitTermination(1)
    again = start()
    again.stop()
    yield again.id == query.id, again.runId == query.runId, rows(spark.table("b"))


@program
def with_deletion_vectors_a_merge_that_only_inserts_is_an_append(spark, folder):
    spark.sql("CREATE TABLE a TBLPROPERTIES (delta.enableDeletionVectors = true) AS SELECT 1 AS id, 'x' AS v")
    yield batches(spark.readStream.table("a"), f"{folder}/mark")
    spark.sql("""MERGE INTO a USING (VALUES (1, 'x'), (2, 'y') AS given(id, v)) AS s ON a.id = s.id
    WHEN MATCHED AND a.v <> s.v THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
    yield batches(spark.readStream.table("a"), f"{folder}/mark")


@program
def a_stream_cannot_pass_a_renamed_column_or_number_its_rows(spark, folder):
    spark.sql("CREATE TABLE a TBLPROPERTIES (delta.columnMapping.mode = 'name') AS SELECT 1 AS id")
    yield batches(spark.readStream.table("a"), f"{folder}/mark")
    spark.sql("INSERT INTO a VALUES (2)")
    spark.sql("ALTER TABLE a RENAME COLUMN id TO n")
    yield failure(lambda: batches(spark.readStream.table("a"), f"{folder}/mark"))
    source = spark.readStream.table("a")
    yield kind_of_failure(lambda: batches(source.selectExpr("monotonically_increasing_id() + 1"), f"{folder}/ids"))
    yield batches(source.selectExpr("rand(1) < 2"), f"{folder}/seeded")
