"""Loops of notebooks that write, through kills, clean restarts and power cuts at random moments."""

import random
import signal
import sys
import time
from collections import Counter

import pytest
from conftest import lookup_and_loop, notebook_task, sql_task, wait_until
from power_cuts import Disk
from serving import Server
from test_crashes import KILLS

ROWS = 24
OUT = "/Volumes/main/default/v"
SET_UP = """DROP VOLUME IF EXISTS main.default.v; CREATE VOLUME main.default.v;
CREATE OR REPLACE TABLE appended (n INT);
CREATE OR REPLACE TABLE audit (id STRING, n INT, started TIMESTAMP, state STRING);
CREATE OR REPLACE TABLE source AS SELECT int(id) AS n, step FROM range({rows}), (SELECT explode(array(1, 2)) AS step);
CREATE OR REPLACE TABLE loaded (n INT, step INT);
CREATE OR REPLACE TABLE marks AS SELECT int(id) AS n, 0 AS step FROM range({rows});
CREATE OR REPLACE TABLE counts LOCATION '/Volumes/main/default/v/counts'
  AS SELECT id AS n, 0 AS times FROM range({rows})"""
BODY = f"""import datetime, uuid
n, id, started = int(dbutils.widgets.get("n")), uuid.uuid4(), datetime.datetime.now()
spark.sql(f"INSERT INTO audit VALUES ('{{id}}', {{n}}, '{{started}}', 'started')")
spark.createDataFrame([(n,)], "n int").write.mode("append").saveAsTable("appended")
for high in (1, 2):
    low = spark.table("marks").where(f"n = {{n}}").first().step
    spark.sql(f"INSERT INTO loaded SELECT * FROM source WHERE n = {{n}} AND step > {{low}} AND step <= {{high}}")
    spark.sql(f"UPDATE marks SET step = {{high}} WHERE n = {{n}}")
spark.range(1).selectExpr(f"{{n}} AS n").write.mode("append").save("{OUT}/delta")
spark.sql(f"MERGE INTO counts USING (SELECT {{n}} AS m) ON n = m WHEN MATCHED THEN UPDATE SET times = times + 1")
spark.range(2).selectExpr(f"{{n}} AS n", "id AS part").write.partitionBy("part").mode("append").parquet("{OUT}/rows")
dbutils.fs.put(f"{OUT}/in/{{n}}", str(id))
dbutils.fs.mv(f"{OUT}/in/{{n}}", "{OUT}/done/")
dbutils.notebook.run("./finish", 0, {{"id": str(id), "started": str(started)}})"""
FINISH = """-- Databricks notebook source
UPDATE audit SET state = state || ' done' WHERE id = :id AND started = CAST(:started AS TIMESTAMP)"""


@pytest.fixture
def job(rowcall):
    rowcall.write("finish.sql", FINISH)
    body = notebook_task("body", rowcall.notebook("body.py", BODY), {"n": "{{input.id}}"})
    return rowcall.job(lookup_and_loop(f"SELECT id FROM range({ROWS})", body, 3))


def check_each_write_was_made_once(rowcall, run_id):
    each = list(range(ROWS))
    iterations = rowcall.iterations(run_id)
    assert [(it["state"], it["attempts"], it["error"]) for it in iterations] == [("SUCCESS", 1, None)] * ROWS
    assert rowcall.column("SELECT n FROM appended ORDER BY n") == each
    assert rowcall.column("SELECT n FROM loaded ORDER BY n") == sorted(each * 2)
    assert rowcall.column(f"SELECT n FROM parquet.`{OUT}/rows` ORDER BY n") == sorted(each * 2)
    assert rowcall.column(f"SELECT n FROM delta.`{OUT}/delta` ORDER BY n") == each
    assert rowcall.column("SELECT times FROM counts") == [1] * ROWS
    audit = rowcall.sql("SELECT id, n, state FROM audit ORDER BY n")
    assert [(row["n"], row["state"]) for row in audit] == [(n, "started done") for n in each]
    volume = rowcall.home / "volumes/main/default/v"
    assert [(volume / f"done/{n}").read_text() for n in each] == [row["id"] for row in audit]
    assert not list(volume.glob("in/[0-9]*")) and not list((volume / "rows").rglob(".rowcall-*"))
    assert not list(volume.glob(".rowcall-*"))


def states(rowcall, run_id):
    printed = rowcall("iterations", run_id, "loop", "--json", status=None).stdout
    return Counter(state for state in ("SUCCESS", "RUNNING") for _ in range(printed.count(f'"state":"{state}"')))


def await_a_busy_moment(rowcall, run_id, dice, has_ended):
    """Python takes a while to start, and until then a kill would hit no write."""
    before = states(rowcall, run_id)["SUCCESS"]
    wait_until(lambda: time.sleep(0.02) or has_ended() or states(rowcall, run_id)["SUCCESS"] > before)
    time.sleep(dice.uniform(0, 0.15))


def interrupt_again_and_again(rowcall, job, times, after_a_kill, *flags):
    dice, kills, resumed = random.Random(0), 0, 0
    while kills < times:
        rowcall.sql(SET_UP.format(rows=ROWS))
        process = rowcall.start("run", job, *flags)
        run_id = wait_until(lambda process=process: process.stderr.readline().partition("Started run ")[2]).split()[0]
        # More kills than this could hit one attempt often enough to fail it.
        for _ in range(min(5, times - kills)):
            await_a_busy_moment(rowcall, run_id, dice, lambda process=process: process.poll() is not None)
            process.kill()
            kills += rowcall.finish(process, status=None).returncode == -signal.SIGKILL
            after_a_kill()
            resumed += states(rowcall, run_id)["RUNNING"]
            process = rowcall.start("resume")
        rowcall.finish(process, status=None)
        check_each_write_was_made_once(rowcall, run_id)
    print(f"\n{kills} kills, and {resumed} attempts of notebooks resumed")


def test_kills_lose_and_double_no_write_of_a_notebook(rowcall, job):
    interrupt_again_and_again(rowcall, job, KILLS // 3, lambda: None)


def test_nor_do_power_cuts(rowcall, job):
    disk, losses = Disk(rowcall), []
    # Only an interpreter that is named takes the command's LD_PRELOAD.
    interrupt_again_and_again(
        rowcall, job, KILLS // 3, lambda: losses.append(disk.cut_power()), "--python", sys.executable
    )
    assert any(losses)


def test_a_power_cut_keeps_what_a_command_has_reported(rowcall):
    disk = Disk(rowcall)
    server = Server(rowcall)
    rowcall.sql("CREATE TABLE t AS SELECT id AS n FROM range(130000); DELETE FROM t WHERE n > 1")
    insert = sql_task("write", "INSERT INTO t VALUES (:n + 2)", {"n": "{{input.id}}"})
    rowcall("run", rowcall.job(lookup_and_loop("SELECT id FROM range(8)", insert, 4)))
    server.stop(signal.SIGKILL)
    disk.cut_power()
    assert rowcall.column("SELECT n FROM t ORDER BY n") == list(range(10))
    assert [run["state"]["result_state"] for run in rowcall.json("runs", "list")] == ["SUCCESS"]


def test_nor_do_clean_restarts(rowcall, job):
    rowcall.sql(SET_UP.format(rows=ROWS))
    server, dice = Server(rowcall), random.Random(0)
    rowcall.start("run", job)
    for _ in range(2):
        await_a_busy_moment(rowcall, 1, dice, lambda: states(rowcall, 1)["SUCCESS"] == ROWS)
        server.stop()
        server.start()
    server.wait(1)
    check_each_write_was_made_once(rowcall, 1)
