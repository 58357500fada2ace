"""How streams live inside a task: its end, its output, its warnings, and what is refused."""

import notebooks
import pytest
from conftest import notebook_task, wait_until
from streams.helping import put
from streams.running import PRELUDE, VOLUME, run, volume_of

FILES = 'spark.readStream.schema("id INT").option("maxFilesPerTrigger", 2).json(f"{V}/in")'
ONCE = '.option("checkpointLocation", f"{V}/mark").trigger(availableNow=True)'


@pytest.fixture(autouse=True)
def volume(rowcall):
    folder = volume_of(rowcall)
    for number in 1, 2, 3:
        put(folder / f"in/{number}.json", {"id": number}, {"id": 0})
    return folder


def test_a_task_ends_after_its_streams_and_shows_their_batches(rowcall):
    slow = "lambda rows, _: time.sleep(0.2) or rows.write.mode('append').saveAsTable('t')"
    run(rowcall, f"{FILES}.writeStream.foreachBatch({slow}){ONCE}.start(); dbutils.notebook.exit('early')")
    assert rowcall.column("SELECT count(*) FROM t") == [6]
    shown = rowcall("logs", 1, "work").stdout
    for line in "batch 0, 2 files, 4 rows", "batch 1, 1 file, 2 rows", "in all 2 batches, 3 files, 6 rows":
        assert f"Stream to foreachBatch: {line}\n" in shown
    run(rowcall, f"{FILES}.writeStream.foreachBatch(print){ONCE}.start()")
    assert "Stream to foreachBatch: nothing new" in rowcall("logs", 2, "work").stdout


def test_a_failure_that_the_code_never_saw_fails_the_task(rowcall):
    failing = "def write(rows, number):\n    return 1 / 0"
    attempt = run(
        rowcall, failing, f"{FILES}.writeStream.foreachBatch(write){ONCE}.start()", "print(1)", state="FAILED"
    )
    assert "[STREAM_FAILED] The stream to foreachBatch failed: [FOREACH_BATCH_USER_FUNCTION_ERROR]" in attempt["error"]
    assert "ZeroDivisionError" in attempt["error"] and "return 1 / 0" in rowcall("logs", 1, "work").stdout


def test_a_stream_without_an_end_runs_until_its_run_is_cancelled(rowcall, volume):
    code = f'{FILES}.writeStream.option("checkpointLocation", f"{{V}}/mark").toTable("t")'
    job = rowcall.job([notebook_task("work", notebooks.write(rowcall, "work.py", PRELUDE, code))])
    process = rowcall.start("run", job)
    wait_until((volume / "mark").exists)  # Or the query would own the home, and stay for the run.
    for count in 6, 7:
        wait_until(
            lambda count=count: f":{count}" in rowcall("sql", "SELECT count(*) FROM t", "--json", status=None).stdout
        )
        put(volume / f"in/{count}.json", {"id": count})
    rowcall("runs", "cancel", 1)
    rowcall.finish(process, status=None)
    assert "serverless compute would refuse the stream to workspace.default.t" in rowcall("runs", "show", 1).stdout
    assert "NOT_PORTABLE" in rowcall("run", job, "--strict", status=1).stdout


def test_each_stream_keeps_the_names_and_variables_of_its_start(rowcall):
    rowcall.sql("CREATE SCHEMA a; CREATE SCHEMA b")
    run(
        rowcall,
        f"""import threading
go = threading.Event()
def save(rows):
    rows.write.mode("append").saveAsTable("t_" + name)
for name in "ab":
    spark.sql(f"USE {{name}}")
    {FILES}.selectExpr("id", f"'{{name}}' AS name").createOrReplaceTempView("source")
    writer = spark.table("source").writeStream.foreachBatch(lambda rows, _: go.wait() and save(rows))
    query = writer.trigger(availableNow=True).start()
    assert query.isActive and not query.awaitTermination(0.01)
spark.sql("USE default")
go.set()""",
    )
    assert [rowcall.column(f"SELECT DISTINCT name FROM {name}.t_{name}") for name in "ab"] == [["a"], ["b"]]


def test_objects_and_settings_are_as_at_the_start_too(rowcall):
    run(
        rowcall,
        f"""import functools, types
settings, seen, last, space = {{"to": {{}}}}, [], {{}}, types.SimpleNamespace()
def save(rows, table):
    time.sleep(0.02)
    seen.append(table)
    last[table] = rows.count()
class Saver:
    def write(self, rows, _): save(rows, name)
    def __call__(self, *batch): self.write(*batch)
    def __getattr__(self, key): return {{}}[key]
    def by_field(self, rows, _): save(rows, self.table)
def by_key(rows, _, given=settings): save(rows, given["to"]["table"])
saver = Saver()
for function in (
    Saver().write,
    saver.write.__call__,
    saver.by_field,
    lambda *batch: saver(*batch),
    by_key,
    functools.partial(lambda given, rows, _: save(rows, given.table), space),
):
    for name in "ab":
        saver.table = space.table = settings["to"]["table"] = name
        {FILES}.writeStream.foreachBatch(function).trigger(availableNow=True).start()
    same((seen, last), (list("aabb"), {{"a": 2, "b": 2}}))
    seen.clear()""",
    )


def test_a_start_returns_while_a_plain_function_or_one_that_waits_for_it_runs(rowcall):
    run(
        rowcall,
        f"""import threading
from pyspark.sql.functions import col
def plain(rows, _):
    while not os.path.exists(f"{{V}}/go"): time.sleep(0.01)
    rows.select(col("id")).write.mode("append").saveAsTable(name)
class Waiter:
    def __init__(self): self.go = threading.Event()
    def write(self, *_): self.go.wait()
waiter = Waiter()
for name, function in ("a", plain), ("b", plain), ("c", waiter.write):
    assert {FILES}.writeStream.foreachBatch(function).trigger(availableNow=True).start().isActive
waiter.go.set()
open(f"{{V}}/go", "w").close()""",
    )
    assert [rowcall.column(f"SELECT count(*) FROM {name}") for name in "ab"] == [[6], [6]]


def test_what_the_function_changes_is_shared(rowcall):
    run(
        rowcall,
        f"""class Counter:
    rows = 0
    def add(self, rows, number):
        self.rows += rows.count()
        by_batch[number] = self.rows
counter, by_batch = Counter(), {{}}
finish({FILES}.writeStream.foreachBatch(counter.add), f"{{V}}/other")
same((counter.rows, by_batch), (6, {{0: 4, 1: 6}}))
{FILES}.writeStream{ONCE}.table("t").awaitTermination()
same(spark.table("t").count(), 6)""",
    )


def test_the_manager_and_its_listeners(rowcall):
    run(
        rowcall,
        f"""from pyspark.sql.streaming import StreamingQueryListener
events = []
class Listener(StreamingQueryListener):
    def onQueryStarted(self, event): events.append(event.name)
    def onQueryProgress(self, event): events.append(event.progress.numInputRows)
    def onQueryTerminated(self, event): events.append(event.exception)
spark.streams.addListener(Listener())
query = {FILES}.writeStream.format("noop").queryName("n"){ONCE}.start()
spark.streams.awaitAnyTermination()
same(events, ["n", 4, 2, None])
same([each["sources"][0]["metrics"]["numFilesOutstanding"] for each in query.recentProgress], ["1", "0"])
spark.streams.resetTerminated()
same((spark.streams.awaitAnyTermination(0.01), spark.streams.get(query.id)), (False, None))
endless = lambda: {FILES}.writeStream.format("noop").option("checkpointLocation", f"{{V}}/mark").start()
first, second = endless(), endless()
same([first.isActive, second.isActive], [False, True])
second.stop()""",
    )


def test_other_stateful_steps_and_sources_are_refused_by_name(rowcall):
    run(
        rowcall,
        f"""source = {FILES}.selectExpr("id", "now() AS at")
spark.sql("CREATE TABLE made (id INT)")
late = source.withWatermark("at", "1 hour")
for name, frame, mode in [
    ("a join of two streams", source.join(source, "id"), "append"),
    ("LIMIT", source.limit(1), "append"),
    ("with a watermark", late.dropDuplicates(["id"]), "append"),
    ("with a watermark", late.groupBy("id").count(), "append"),
    ("output mode update", source.groupBy("id").count(), "update"),
    ("dropDuplicatesWithinWatermark", late.dropDuplicatesWithinWatermark(["id"]), "append"),
    ("failOnDataLoss", spark.readStream.option("failOnDataLoss", False).table("made"), "append"),
    ("a stream from kafka", spark.readStream.format("kafka").load(), "append"),
]:
    try:
        batches(frame, f"{{V}}/mark", mode)
    except Exception as error:
        assert "UNSUPPORTED_FEATURE" in str(error) and name in str(error), error
    else:
        raise AssertionError(name)
assert "display of a stream" in message(lambda: display(source))
assert not os.path.exists(f"{{V}}/mark")""",
    )


def test_a_long_chain_of_steps_with_functions_and_caches(rowcall):
    run(
        rowcall,
        f"""from pyspark.sql import functions as f
double = f.udf(lambda n: 2 * n, "int")
names = spark.createDataFrame([(0, "zero"), (2, "two")], "id INT, name STRING").cache()
names.count()
frame = {FILES}
for number in range(30):
    frame = frame.withColumn("n", f.lit(number))
    if number == 20:
        frame = frame.dropDuplicates(["id"])
frame = frame.join(names, "id").select(double("id"), "name", "n")
same(batches(frame, f"{{V}}/mark"), [[0, [[0, "zero", 29], [4, "two", 29]]], [1, []]])
counts = []
def count(rows, _):
    counts.append(rows.persist().count() + spark.createDataFrame([(1,)]).count())
    rows.unpersist()
finish({FILES}.writeStream.foreachBatch(count), f"{{V}}/other")
same(counts, [5, 3])""",
    )


def test_a_streaming_table_takes_only_what_is_new(rowcall, volume):
    create = f"""CREATE OR REFRESH STREAMING TABLE bronze (CONSTRAINT real EXPECT (id > 0) ON VIOLATION DROP ROW)
    AS SELECT *, _metadata.file_name AS file FROM STREAM read_files('{VOLUME}/in');
    CREATE OR REFRESH STREAMING TABLE silver AS SELECT DISTINCT id % 2 AS odd FROM STREAM(bronze);
    CREATE OR REFRESH STREAMING TABLE totals AS SELECT count(*) AS n FROM STREAM bronze"""
    task = {"task_key": "work", "sql_task": {"warehouse_id": "w", "file": {"path": rowcall.write("load.sql", create)}}}
    rowcall("run", rowcall.job([task]))
    assert "Stream to workspace.default.bronze: batch 0, 3 files, 6 rows" in rowcall("logs", 1, "work").stdout
    put(volume / "in/4.json", {"id": 4, "more": True})
    (volume / "in/1.json").unlink()
    rowcall("run", "job.json")
    assert rowcall.column("SELECT concat_ws(' ', id, file, more) FROM bronze ORDER BY id") == [
        *(f"{n} {n}.json" for n in (1, 2, 3)),
        "4 4.json true",
    ]
    assert (rowcall.column("SELECT odd FROM silver ORDER BY 1"), rowcall.column("TABLE totals")) == ([0, 1], [4])
    assert rowcall.column("SELECT count(*) FROM cloud_files_state(TABLE(bronze))") == [4]
    rowcall.sql("REFRESH STREAMING TABLE bronze FULL")
    assert rowcall.column("SELECT id FROM bronze ORDER BY id") == [2, 3, 4]
    assert "DELTA_SOURCE" in rowcall("sql", "REFRESH TABLE totals", status=1).stderr
    assert rowcall.column("REFRESH TABLE totals FULL; TABLE totals") == [3]
