"""Many iterations write one table with no retry code, and the result is that of some serial order."""

from conftest import lookup_and_loop, sql_task

ROWS = 120


def fan_out(rowcall, setup, statement):
    rowcall.sql(setup)
    nested = sql_task("write", statement.replace(":n", "CAST(:n AS INT)"), {"n": "{{input.id}}"})
    rowcall("run", rowcall.job(lookup_and_loop(f"SELECT id FROM range({ROWS})", nested, concurrency=8)))


def test_appends(rowcall):
    fan_out(rowcall, "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (:n)")
    assert rowcall.column("SELECT n FROM t ORDER BY n") == list(range(ROWS))


def test_appends_that_read_their_target(rowcall):
    fan_out(rowcall, "CREATE TABLE t (n BIGINT)", "INSERT INTO t SELECT count(*) FROM t")
    assert rowcall.column("SELECT n FROM t ORDER BY n") == list(range(ROWS))


def test_appends_that_read_their_target_through_a_view(rowcall):
    setup = "CREATE TABLE t (n BIGINT); CREATE VIEW size AS SELECT count(*) AS n FROM t"
    fan_out(rowcall, setup, "INSERT INTO t SELECT n FROM size")
    assert rowcall.column("SELECT n FROM t ORDER BY n") == list(range(ROWS))


def test_updates_of_one_row(rowcall):
    fan_out(rowcall, "CREATE TABLE t AS SELECT 0 AS total", "UPDATE t SET total = total + :n")
    assert rowcall.column("SELECT total FROM t") == [sum(range(ROWS))]


def test_watermarks_in_the_control_table(rowcall):
    setup = f"CREATE TABLE t AS SELECT id, -1 AS mark FROM range({ROWS})"
    fan_out(rowcall, setup, "UPDATE t SET mark = :n * 2 WHERE id = :n")
    assert rowcall.column("SELECT mark FROM t ORDER BY id") == list(range(0, 2 * ROWS, 2))


def test_merges_that_insert_the_same_new_key(rowcall):
    merge = """MERGE INTO t USING (SELECT :n DIV 8 AS k) s ON t.k = s.k
               WHEN MATCHED THEN UPDATE SET hits = hits + 1 WHEN NOT MATCHED THEN INSERT (k, hits) VALUES (s.k, 1)"""
    fan_out(rowcall, "CREATE TABLE t (k BIGINT, hits INT)", merge)
    assert rowcall.column("SELECT hits FROM t") == [8] * (ROWS // 8)


def test_overwrites_leave_one_result(rowcall):
    fan_out(rowcall, "CREATE TABLE t (n INT)", "INSERT OVERWRITE t SELECT :n FROM range(5)")
    assert rowcall.sql("SELECT count(*) AS rows, count(DISTINCT n) AS writers FROM t") == [{"rows": 5, "writers": 1}]


def test_replacements_beside_readers(rowcall):
    both = """CREATE OR REPLACE TABLE t AS SELECT :n AS n FROM range(5);
              SELECT CASE WHEN count(*) <> 5 OR count(DISTINCT n) <> 1 THEN raise_error('torn') END FROM t"""
    fan_out(rowcall, "SELECT 1", both)
    assert rowcall.column("SELECT count(*) FROM t") == [5]


def test_create_if_not_exists_at_every_level(rowcall):
    creating = """CREATE CATALOG IF NOT EXISTS c; CREATE SCHEMA IF NOT EXISTS c.s;
                  CREATE TABLE IF NOT EXISTS c.s.t (n INT); INSERT INTO c.s.t VALUES (:n)"""
    fan_out(rowcall, "SELECT 1", creating)
    assert rowcall.column("SELECT n FROM c.s.t ORDER BY n") == list(range(ROWS))


def test_statements_that_each_read_the_table_that_the_other_writes(rowcall):
    # In a serial order each insert sees all earlier ones, so no number comes twice.
    crossing = """INSERT INTO IDENTIFIER(CASE WHEN :n % 2 = 0 THEN 'a' ELSE 'b' END)
                  SELECT (SELECT count(*) FROM a) + (SELECT count(*) FROM b)"""
    fan_out(rowcall, "CREATE TABLE a (n BIGINT); CREATE TABLE b (n BIGINT)", crossing)
    assert rowcall.column("SELECT n FROM (SELECT n FROM a UNION ALL SELECT n FROM b) ORDER BY n") == list(range(ROWS))
