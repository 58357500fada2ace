"""Loops of streams, through kills and power cuts at random moments, while files keep arriving."""

import itertools
import random
import signal
import sys

import pytest
from conftest import lookup_and_loop, notebook_task, wait_until
from power_cuts import Disk
from streams.helping import put
from test_crashes import KILLS
from test_crashes_of_notebooks import await_a_busy_moment, states

ROWS = 6
BODY = """n, folder = dbutils.widgets.get("n"), dbutils.widgets.get("folder")
marks = f"/Volumes/main/default/v/{n}"
def run(writer, mark):
    return writer.option("checkpointLocation", f"{marks}/{mark}").trigger(availableNow=True)
def count(batch, number):
    batch.createOrReplaceTempView("batch")
    spark.sql("INSERT INTO copied SELECT id FROM batch")
    spark.sql(f"UPDATE counts SET rows = rows + (SELECT count(*) FROM batch) WHERE n = {n}")
options = {"format": "json", "schemaLocation": f"{marks}/bronze", "schemaHints": "id INT", "maxFilesPerTrigger": 1}
reader = spark.readStream.format("cloudFiles").options(**{f"cloudFiles.{key}": each for key, each in options.items()})
files = reader.load(f"{folder}/{n}").select("id")
run(files.writeStream, "bronze").toTable(f"bronze{n}").awaitTermination()
run(files.writeStream.foreachBatch(count), "counted").start()
table = spark.readStream.option("maxFilesPerTrigger", 2).table(f"bronze{n}")
run(table.dropDuplicates().writeStream, "delta").start(f"{marks}/silver")
run(table.writeStream.format("json"), "files").start(f"/Volumes/main/default/v/json")"""


def load_through_kills(rowcall, times, after_a_kill, *flags):
    rowcall.sql(f"""CREATE VOLUME main.default.v; CREATE TABLE copied (id INT);
        CREATE TABLE counts AS SELECT id AS n, 0L AS rows FROM range({ROWS})""")
    landing, numbers, arrived = rowcall.folder / "landing", itertools.count(), []
    parameters = {"n": "{{input.id}}", "folder": str(landing)}
    body = notebook_task("body", rowcall.notebook("body.py", BODY), parameters)
    job = rowcall.job(lookup_and_loop(f"SELECT id FROM range({ROWS})", body, 3))
    dice, kills, resumed = random.Random(0), 0, 0

    def add_files():
        for n in [*range(ROWS)] * 2:
            arrived.append(next(numbers))
            put(landing / f"{n}/.draft", {"id": arrived[-1]})
            (landing / f"{n}/.draft").rename(landing / f"{n}/{arrived[-1]}.json")

    while kills < times:
        add_files()
        process = rowcall.start("run", job, *flags)
        run_id = wait_until(lambda process=process: process.stderr.readline().partition("Started run ")[2]).split()[0]
        for _ in range(min(3, times - kills)):
            await_a_busy_moment(rowcall, run_id, dice, lambda process=process: process.poll() is not None)
            add_files()
            process.kill()
            kills += rowcall.finish(process, status=None).returncode == -signal.SIGKILL
            after_a_kill()
            resumed += states(rowcall, run_id)["RUNNING"]
            process = rowcall.start("resume")
        rowcall.finish(process, status=None)
        assert [(each["attempts"], each["error"]) for each in rowcall.iterations(run_id)] == [(1, None)] * ROWS
    rowcall("run", job, *flags)
    volume = "/Volumes/main/default/v"
    bronze = [f"bronze{n}" for n in range(ROWS)]
    silver = [f"delta.`{volume}/{n}/silver`" for n in range(ROWS)]
    for tables in bronze, silver, ["copied"], [f"json.`{volume}/json`"]:
        whole = " UNION ALL ".join(f"SELECT id FROM {table}" for table in tables)
        assert rowcall.column(f"{whole} ORDER BY id") == arrived, tables
    assert rowcall.column("SELECT rows FROM counts") == [len(arrived) // ROWS] * ROWS
    print(f"\n{kills} kills, {resumed} attempts of streams resumed, {len(arrived)} files")


@pytest.mark.parametrize("cuts_power", [False, True], ids=["kills", "power_cuts"])
def test_each_file_takes_effect_once(rowcall, cuts_power):
    if cuts_power:
        load_through_kills(rowcall, KILLS // 3, Disk(rowcall).cut_power, "--python", sys.executable)
    else:
        load_through_kills(rowcall, KILLS // 3, lambda: None)
