"""Writing to real databases."""

import notebooks
from conftest import notebook_task, wait_until
from real_servers import prelude, run, running_queries, schema_of

OLD = "CREATE TABLE t (id int PRIMARY KEY, word varchar(5), extra int DEFAULT 7); INSERT INTO t VALUES (1, 'old', 1);"


def tables(database):
    return [
        name
        for [name] in database.run(
            f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{schema_of(database)}' ORDER BY 1"
        )
    ]


def test_each_mode_does_what_sparks_does(rowcall, database):
    database.run(OLD)
    run(
        rowcall,
        database,
        """frame = spark.createDataFrame([("new", 2)], "WORD string, id int")
assert "already exists" in raises(write, frame, "t", "error")
write(frame, "t", "ignore")
write(frame, "t")
assert rows(read(dbtable="t")) == [(1, "old", 1), (2, "new", 7)]
assert "COLUMN_NOT_DEFINED_IN_TABLE" in raises(write, frame.withColumn("more", F.lit(1)), "t")
write(frame, "t", "overwrite", truncate=True)
assert rows(read(dbtable="t")) == [(2, "new", 7)]
write(frame, "t", "overwrite")
assert rows(read(dbtable="t")) == [("new", 2)]
write(frame.limit(0), "bare", createTableColumnTypes="word VARCHAR(2)")
assert "too long" in raises(write, frame, "bare").lower()
assert "`s`" in raises(write, frame.select(F.struct("id").alias("s")), "nested")""",
    )
    assert tables(database) == ["bare", "t"]


def test_a_write_that_fails_leaves_the_table_as_it_was(rowcall, database):
    database.run(OLD)
    run(
        rowcall,
        database,
        """late = spark.range(2, 3000).selectExpr("id", "if(id = 2999, 'far too long', 'a') AS word")
for table, mode, truncate in [("t", "append", False), ("t", "overwrite", True), ("t", "overwrite", False),
        ("u", "append", False)]:
    error = raises(write, late, table, mode, truncate=truncate, createTableColumnTypes="word VARCHAR(5)")
    assert "too long" in error.lower(), error""",
    )
    assert (tables(database), database.run("SELECT * FROM t")) == (["t"], [["1", "old", "1"]])


def test_a_table_can_be_overwritten_from_itself_on_one_connection(rowcall, database):
    database.run(OLD)
    rowcall.write("rowcall.yml", {"databases": {"127.0.0.1": {"max_connections": 1}}})
    run(
        rowcall, database, 'write(read(dbtable="t").withColumn("id", F.col("id") + 1), "t", "overwrite", truncate=True)'
    )
    assert database.run("SELECT * FROM t") == [["2", "old", "1"]]


def test_sql_inserts_into_a_jdbc_table_and_dropping_that_keeps_the_rows(rowcall, database):
    database.run(OLD)
    options = ", ".join(f"{key} '{value}'" for key, value in database.login.items())
    rowcall.sql(
        f"CREATE TABLE linked USING JDBC OPTIONS ({options}, dbtable 't'); "
        "INSERT INTO linked (word, id) VALUES ('new', 2)"
    )
    assert "only INSERT" in rowcall("sql", "DELETE FROM linked", status=1).stderr
    rowcall.sql("DROP TABLE linked")
    assert database.run("SELECT * FROM t ORDER BY id") == [["1", "old", "1"], ["2", "new", "NULL"]]


def test_parallel_iterations_create_one_table_and_all_land(rowcall, database):
    path = rowcall.notebook(
        "work.py", prelude(database) + 'write(spark.createDataFrame([(dbutils.widgets.get("n"),)], "n string"), "log")'
    )
    each = {"inputs": str([*range(8)]), "concurrency": 8, "task": notebook_task("work", path, {"n": "{{input}}"})}
    rowcall("run", rowcall.job([{"task_key": "loop", "for_each_task": each}]))
    assert database.run("SELECT n FROM log ORDER BY n") == [[str(n)] for n in range(8)]


def test_mysql_refuses_what_it_could_not_take_back(rowcall, mysql):
    mysql.run(
        OLD
        + """CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE);
        INSERT INTO child VALUES (1); CREATE TABLE loose (id int) ENGINE = MyISAM"""
    )
    run(
        rowcall,
        mysql,
        """for truncate in (True, False):
    assert "foreign key" in raises(write, spark.range(1), "t", "overwrite", truncate=truncate)
assert "no transactions" in raises(write, spark.range(1), "loose")""",
    )
    assert mysql.run("SELECT * FROM child") == [["1"]]


def test_a_commit_that_is_refused_is_known_to_have_failed(rowcall, postgres):
    postgres.run("CREATE TABLE t (id bigint UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO t VALUES (0)")
    attempt = notebooks.run(rowcall, prelude(postgres), 'write(spark.range(2), "t")', state="FAILED")
    assert "duplicate key" in attempt["error"] and "IN_DOUBT" not in attempt["error"]
    assert not attempt.get("written")


def test_a_resumed_attempt_does_not_repeat_a_write(rowcall, postgres):
    marker = rowcall.folder / "marker"
    source = f"""import os, time
write(spark.range(3), "t")
if not os.path.exists("{marker}.go"):
    open("{marker}", "w").close()
    time.sleep(9999)
write(spark.range(3, 5), "t")"""
    process = rowcall.start(
        "run", rowcall.job([notebook_task("work", rowcall.notebook("work.py", prelude(postgres) + source))])
    )
    wait_until(marker.exists)
    rowcall.kill(process)
    rowcall.write("marker.go", "")
    rowcall("resume")
    assert postgres.run("SELECT id FROM t ORDER BY id") == [[str(n)] for n in range(5)]


def test_a_crash_in_mid_commit_fails_the_attempt_and_writes_nothing_twice(rowcall, postgres):
    postgres.run("""CREATE TABLE t (id bigint); CREATE TABLE gate (n int);
CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER waits AFTER INSERT ON t DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION wait()""")
    path = rowcall.notebook("work.py", prelude(postgres) + 'write(spark.range(1), "t")')
    process = rowcall.start("run", rowcall.job([notebook_task("work", path)]))
    wait_until(lambda: running_queries(postgres) == [["COMMIT"]])
    rowcall.kill(process)
    postgres.run("INSERT INTO gate VALUES (1)")
    rowcall("resume", status=1)
    error = rowcall.json("logs", 1, "work")["error"]
    assert "CANNOT_RESUME" in error and f"t in PostgreSQL at 127.0.0.1:{postgres.port}" in error
    wait_until(lambda: not running_queries(postgres))
    assert postgres.run("SELECT * FROM t") == [["0"]]
