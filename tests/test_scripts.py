"""SQL scripts in tasks and notebooks."""

import itertools
import random
import re
import time

from conftest import PROJECT, lookup_and_loop, notebook_task, sql_task, wait_until

# A resumed attempt that read its loop's query again would skip rows, since the loop writes what that query reads.
# The gate keeps the script from ending before it is killed.
WRITES = """BEGIN
  DECLARE done = 0;
  DECLARE CONTINUE HANDLER FOR DIVIDE_BY_ZERO INSERT INTO log VALUES (-done, 'handled');
  FOR r AS SELECT id + (SELECT count(*) FROM log) AS n FROM range(1, 101) ORDER BY 1 DO
    SET done = done + 1;
    WHILE done > (SELECT max(n) FROM gate) DO BEGIN END; END WHILE;
    EXECUTE IMMEDIATE 'INSERT INTO log VALUES (?, ?)' USING r.n, string(done);
    SELECT 1 / (done % 10);
  END FOR;
END"""


def test_a_script_that_is_killed_makes_each_write_once(rowcall):
    rowcall.sql("CREATE TABLE log (n BIGINT, what STRING); CREATE TABLE gate AS SELECT 5 AS n")
    process, dice = rowcall.start("run", rowcall.job([sql_task("write", WRITES)])), random.Random(0)
    for gate, next_gate in itertools.pairwise([5, 30, 55, 80, 100]):
        assert any(line.startswith(("Started run", "Resuming run")) for line in process.stderr)
        wait_until(lambda gate=gate: rowcall.sql(f"SELECT * FROM log WHERE n = {gate}"))
        rowcall.sql(f"INSERT INTO gate VALUES ({next_gate})")
        if next_gate < 100:
            time.sleep(dice.uniform(0, 0.05))
            rowcall.kill(process)
            process = rowcall.start("resume")
    rowcall.finish(process)
    expected = [(-n, "handled") for n in range(100, 0, -10)] + [(n, str(n)) for n in range(1, 101)]
    assert [tuple(row.values()) for row in rowcall.sql("SELECT * FROM log ORDER BY n")] == expected


def test_a_timeout_ends_a_loop(rowcall):
    endless = "BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END; LOOP SELECT 1 / 0; END LOOP; END"
    run = rowcall.json("run", rowcall.job([sql_task("spin", endless, timeout_seconds=1)]), status=1)
    assert run["tasks"][0]["state"]["result_state"] == "TIMEDOUT"


def test_dynamic_sql_can_give_a_loop_its_rows(rowcall):
    rowcall.sql("CREATE TABLE seen (n BIGINT)")
    lookup = "BEGIN DECLARE source = 'range(3)'; EXECUTE IMMEDIATE 'SELECT id FROM ' || source; END"
    write = "BEGIN odd: BEGIN IF :n % 2 = 1 THEN LEAVE odd; END IF; INSERT INTO seen VALUES (:n); END odd; END"
    job = rowcall.job(lookup_and_loop(lookup, sql_task("write", write, {"n": "{{input.id}}"})))
    assert set(re.findall(r"\[([A-Z_]+)\]", rowcall("validate", job).stderr)) == {"INLINE_SQL"}
    rowcall("run", job)
    assert rowcall.column("SELECT n FROM seen ORDER BY n") == [0, 2]


def test_notebooks_run_scripts(rowcall):
    cell = """-- Databricks notebook source
CREATE WIDGET TEXT top DEFAULT '2';
BEGIN
  DECLARE n = 0;
  WHILE n < :top DO SET n = n + 1; END WHILE;
  CREATE TABLE counted AS SELECT n;
END;
"""
    python = """
spark.sql("BEGIN INSERT INTO counted SELECT n + 1 FROM counted; END")
result = spark.sql("EXECUTE IMMEDIATE 'TABLE counted'")
spark.sql("INSERT INTO counted VALUES (9)")
assert sorted(row.n for row in result.collect()) == [2, 3]
spark.sql("EXECUTE IMMEDIATE 'SELECT * FROM range(10001)'").collect()
"""
    rowcall("run", rowcall.job([notebook_task("sql", rowcall.write("count.sql", cell))]))
    failed = rowcall("run", rowcall.job([notebook_task("python", rowcall.notebook("more.py", python))]), status=1)
    assert "too many rows for a DataFrame" in failed.stdout + failed.stderr
    assert rowcall.column("SELECT n FROM counted ORDER BY n") == [2, 3, 9]


def test_the_manuals_example(rowcall):
    example = (PROJECT / "docs/sql-scripting.md").read_text().split("```sql")[2].split("```")[0]
    rowcall.sql("""
        CREATE TABLE control AS VALUES ('sales', true), ('gone', true), ('off', false) AS v(name, enabled);
        CREATE TABLE sales AS SELECT id FROM range(3);
        CREATE TABLE bronze (id BIGINT);
        CREATE TABLE loads (name STRING, copied BIGINT)""")
    assert {row["name"]: row["copied"] for row in rowcall.sql(example)} == {"sales": 3, "gone": None}
