"""Whose a checkpoint is, and that each batch takes effect once through crashes, repairs and restores."""

import shutil

import interrupting
import notebooks
import pytest
from conftest import loop, notebook_task
from streams.helping import put
from streams.running import PRELUDE, VOLUME, run, volume_of

FILES = 'spark.readStream.schema("id INT").option("maxFilesPerTrigger", 1).json(f"{V}/in")'


@pytest.fixture(autouse=True)
def volume(rowcall):
    folder = volume_of(rowcall)
    for number in 1, 2:
        put(folder / f"in/{number}.json", {"id": number})
    return folder


def ids(rowcall, table="t"):
    return rowcall.column(f"SELECT id FROM {table} ORDER BY id")


@pytest.mark.parametrize("concurrency", [1, 2])
def test_iterations_that_share_a_checkpoint_are_told(rowcall, concurrency):
    code = f"""table = dbutils.widgets.get("table")
finish({FILES}.writeStream.foreachBatch(lambda rows, _: rows.write.mode("append").saveAsTable(table)), f"{{V}}/mark")"""
    body = notebook_task("body", notebooks.write(rowcall, "body.py", PRELUDE, code), {"table": "{{input}}"})
    ran = rowcall.json("run", rowcall.job([loop(["a", "b"], body, concurrency)]), status=1)
    [failed] = [each for each in rowcall.iterations(ran) if each["state"] == "FAILED"]
    assert f"The checkpoint {VOLUME}/mark is shared with the stream from {VOLUME}/in to foreachBatch" in failed["error"]
    assert f"iteration {1 - failed['index']} of task 'loop'" in failed["error"]
    if concurrency == 1:
        assert rowcall.json("repair", 1, status=1) and "is shared with" in rowcall.iterations(ran)[1]["error"]


def test_child_jobs_that_share_a_checkpoint_are_told(rowcall):
    code = f'finish({FILES}.writeStream.foreachBatch(print), f"{{V}}/mark")'
    child = {"tasks": [notebook_task("work", notebooks.write(rowcall, "work.py", PRELUDE, code))]}
    body = {"task_key": "body", "run_job_task": {"job_id": "${resources.jobs.child.id}"}}
    jobs = {"child": child, "parent": {"tasks": [loop(["a", "b"], body, 1)]}}
    rowcall.bundle(jobs)
    first, second = rowcall.iterations(rowcall.json("run", "parent", status=1))
    assert first["state"] == "SUCCESS" and "is shared with" in second["error"]


def test_one_stream_may_spell_its_folder_in_other_ways(rowcall, volume):
    code = """def again(path):
    reader = spark.readStream.format("cloudFiles").option("cloudFiles.format", "json").schema("id INT")
    return batches(reader.load(path), f"{V}/mark")"""
    run(rowcall, code, 'same([len(again(path)) for path in (f"{V}/in", f"dbfs:{V}/in/")], [1, 0])')
    put(volume / "in/3.json", {"id": 3})
    run(rowcall, code, 'same(again(f"{V}/in/*.json"), [[1, [[3]]]])')


def test_a_checkpoint_is_not_taken_over_by_another_stream(rowcall, volume):
    put(volume / "more/3.json", {"id": 3})
    run(rowcall, 'load(loader(schema="id INT"))')
    other = 'load(loader(schema="id INT", path="more"), "{}")'
    assert "is shared with the stream from" in run(rowcall, other.format("u"), state="FAILED")["error"]
    run(rowcall, other.format("t"))  # Auto Loader may move to another folder.
    assert ids(rowcall) == [1, 2, 3]


def test_sparks_own_checkpoint_is_left_as_it_is(rowcall, volume):
    put(volume / "mark/metadata", {"id": "0b6d7e0c"})
    put(volume / "mark/offsets/0", "v1", {"batchWatermarkMs": 0}, {"logOffset": 0})
    before = {each: each.read_bytes() for each in (volume / "mark").rglob("*") if each.is_file()}
    assert "holds a checkpoint of Spark's" in run(rowcall, f"load({FILES})", state="FAILED")["error"]
    assert {each: each.read_bytes() for each in (volume / "mark").rglob("*") if each.is_file()} == before
    assert rowcall.sql("SHOW TABLES") == []


def test_a_damaged_or_outdated_checkpoint_is_refused(rowcall, volume):
    run(rowcall, f"load({FILES})")
    shutil.copytree(volume / "mark", volume / "copy")
    put(volume / "in/3.json", {"id": 3})
    run(rowcall, f"load({FILES})")
    whole = (volume / "mark/offsets/1").read_text()
    for damage in whole[:-5], "", "v1\n":
        (volume / "mark/offsets/1").write_text(damage)
        assert "STREAMING_CHECKPOINT_IS_DAMAGED" in run(rowcall, f"load({FILES})", state="FAILED")["error"]
    assert "is older than" in run(rowcall, f"load({FILES}, mark='copy')", state="FAILED")["error"]
    assert ids(rowcall) == [1, 2, 3]


def test_many_batches_leave_few_files_and_the_folder_can_move(rowcall, volume):
    for number in range(3, 41):
        put(volume / f'in/{number} "é".json', {"id": number})
    run(rowcall, f"load({FILES})")
    assert sorted(each.name for each in (volume / "mark/offsets").iterdir())[:3] == ["0-15", "16-31", "32"]
    (volume / "mark").rename(volume / "moved")
    (volume / "moved/commits/39").unlink()  # As people do, to have the last batch again.
    put(volume / "in/41.json", {"id": 41})
    run(rowcall, f"same(load({FILES}, mark='moved'), [[39, 1], [40, 1]])")
    assert ids(rowcall) == list(range(1, 42))


def test_a_restored_home_is_in_step_with_checkpoints_inside_and_outside_it(rowcall, volume):
    outside = rowcall.folder / "outside"
    code = f"""source = spark.readStream.schema("id INT").json("{outside}/in")
load(source)
finish(source.dropDuplicates().writeStream, "{outside}/table", "u")
finish(source.writeStream, "{outside}/folder", path="{outside}/delta")
finish(source.writeStream.foreachBatch(lambda rows, _: rows.write.mode("append").saveAsTable("w")), "{outside}/each")
print(sorted(row.id for row in spark.read.load("{outside}/delta").collect()))"""
    put(outside / "in/1.json", {"id": 1})
    run(rowcall, code)
    rowcall("backup", "saved")
    put(outside / "in/2.json", {"id": 2})
    run(rowcall, code)
    shutil.rmtree(rowcall.home)
    rowcall("restore", "saved")
    put(outside / "in/3.json", {"id": 3})
    assert run(rowcall, code)["output"]["stdout"] == "[1, 2, 3]\n"
    assert [ids(rowcall, table) for table in "tuw"] == [[1, 2, 3]] * 3
    assert "they run again" in rowcall("runs", "show", 2).stdout


@pytest.mark.parametrize("kind", ["delta", "parquet"])
def test_a_restored_checkpoint_does_not_skip_what_a_later_sink_lacks(rowcall, volume, kind):
    outside = rowcall.folder / "outside"
    code = f'finish({FILES}.writeStream.format("{kind}"), f"{{V}}/mark", path="{outside}")'
    run(rowcall, code)
    rowcall("backup", "saved")
    put(volume / "in/3.json", {"id": 3})
    run(rowcall, code)
    shutil.rmtree(rowcall.home)
    rowcall("restore", "saved")
    put(volume / "in/4.json", {"id": 4})
    for _ in range(2):
        assert "which has had batch 2 already" in run(rowcall, code, state="FAILED")["error"]


def test_a_table_that_lacks_earlier_batches_is_named(rowcall, volume):
    (volume / "in/3.json").write_text("")
    for _ in range(2):
        run(rowcall, f"load({FILES})")
    assert "lacks" not in rowcall("runs", "show", 2).stdout
    rowcall("undo", 1)
    run(rowcall, f"load({FILES})")
    assert "although the table lacks some of it" in " ".join(rowcall("runs", "show", 3).stdout.split())


@pytest.mark.parametrize("is_named", [False, True])
def test_a_folder_that_lacks_earlier_batches_is_named(rowcall, volume, is_named):
    outside = rowcall.folder / "outside"
    writer = f'{FILES}.where("id > 2").writeStream.option("path", "{outside}")'
    code = f'finish({writer}, f"{{V}}/mark", {"t" if is_named else None!r})'
    run(rowcall, code)
    put(volume / "in/3.json", {"id": 3})
    run(rowcall, code)
    assert "lacks" not in rowcall("runs", "show", 2).stdout
    rowcall.sql("DROP TABLE IF EXISTS t")
    shutil.rmtree(outside)
    run(rowcall, code)
    assert "although the table lacks some of it" in " ".join(rowcall("runs", "show", 3).stdout.split())


def test_a_repair_may_change_the_sink(rowcall, volume):
    def write(table, then):
        return notebooks.write(
            rowcall, "work.py", PRELUDE, f'finish({FILES}.writeStream, f"{{V}}/mark", "{table}")', then
        )

    rowcall("run", rowcall.job([notebook_task("work", write("t", "1 / 0"))]), status=1)
    put(volume / "in/3.json", {"id": 3})
    write("u", "pass")
    rowcall("repair", 1)
    assert (ids(rowcall), ids(rowcall, "u")) == ([1, 2], [3])


def test_a_crash_inside_a_batch_repeats_none_of_its_writes(rowcall):
    rowcall.sql("CREATE TABLE t (id INT, batch INT); CREATE TABLE u (id INT)")
    code = f"""def write(rows, number):
    rows.createOrReplaceTempView("updates")
    spark.sql(f"INSERT INTO t SELECT id, {{number}} FROM updates")
    if number == 1:
        crash()
    spark.sql("INSERT INTO u SELECT * FROM updates")
query = {FILES}.writeStream.foreachBatch(write).trigger(availableNow=True).start()
while query.isActive:
    time.sleep(0.01)
spark.sql(f"INSERT INTO u VALUES ({{sum(each.numInputRows for each in query.recentProgress) * 10}})")
crash()"""
    interrupting.run(rowcall, PRELUDE, code)
    assert rowcall.column("SELECT id * 10 + batch FROM t ORDER BY id") == [10, 21]
    assert ids(rowcall, "u") == [1, 2, 20]


def test_a_batch_that_another_run_has_ended_is_not_resumed(rowcall, volume):
    code = f"""def write(rows, _):
    rows.write.mode("append").saveAsTable("t")
    if not os.path.exists(f"{{V}}/crashed"):
        put(f"{{V}}/crashed")
        os.kill(int(open(f"{{V}}/owner").read()), 9)
        time.sleep(60)
    rows.write.mode("append").saveAsTable("u")
while not os.path.exists(f"{{V}}/owner"):
    time.sleep(0.01)
finish({FILES}.writeStream.foreachBatch(write), f"{{V}}/mark")"""
    job = rowcall.job([notebook_task("work", notebooks.write(rowcall, "work.py", PRELUDE, code))])
    process = rowcall.start("run", job)
    put(volume / "pid", str(process.pid))
    (volume / "pid").rename(volume / "owner")
    rowcall.finish(process, status=-9)
    rowcall("run", job)
    assert "Another run has ended batch 0" in rowcall("resume", 1, "--json", status=1).stdout
    assert ids(rowcall, "u") == [1, 2]


def test_batches_that_wrote_nothing_are_given_to_the_resumed_code(rowcall):
    code = f"""seen = batches({FILES}, f"{{V}}/mark")
crash()
spark.createDataFrame([rows[0] for _, rows in seen], "id INT").write.saveAsTable("t")"""
    interrupting.run(rowcall, PRELUDE, code)
    assert ids(rowcall) == [1, 2]


def test_a_stream_without_an_end_is_resumed(rowcall):
    rowcall.sql("CREATE TABLE a AS SELECT 1 AS id")
    code = """query = spark.readStream.table("a").writeStream.option("checkpointLocation", f"{V}/mark").toTable("t")
query.processAllAvailable()
spark.sql("INSERT INTO a VALUES (2)")
query.processAllAvailable()
crash()
spark.sql("INSERT INTO a VALUES (3)")
query.processAllAvailable()
query.stop()
spark.sql("INSERT INTO a VALUES (4)")
crash()"""
    interrupting.run(rowcall, PRELUDE, code)
    assert (ids(rowcall), ids(rowcall, "a")) == ([1, 2, 3], [1, 2, 3, 4])


def test_a_retry_and_a_repair_go_on_from_the_checkpoint(rowcall, volume):
    rowcall.sql("CREATE TABLE t (id INT); ALTER TABLE t ADD CONSTRAINT small CHECK (id < 2)")
    task = notebook_task("work", notebooks.write(rowcall, "work.py", PRELUDE, f"load({FILES})"), max_retries=1)
    rowcall("run", rowcall.job([task]), status=1)
    assert ids(rowcall) == [1]
    put(volume / "in/2.json", {"id": 0})  # The batch takes its file as it is now.
    rowcall("repair", 1)
    assert ids(rowcall) == [0, 1]


def test_a_state_must_fit_its_query(rowcall):
    run(rowcall, f"load({FILES}.dropDuplicates(['id']))")
    error = run(rowcall, f"load({FILES}.selectExpr('string(id) AS id').dropDuplicates())", state="FAILED")["error"]
    assert "STREAMING_STATEFUL_OPERATOR_NOT_MATCH_IN_STATE_METADATA" in error
    run(rowcall, f"shutil.rmtree(f'{{V}}/mark'); load({FILES}.dropDuplicates(['id']))")
    assert ids(rowcall) == [1, 1, 2, 2]
