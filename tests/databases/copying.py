"""Whole jobs that copy a database's tables."""

import random
import signal
import threading
import time

from conftest import lookup_and_loop, sql_task
from database_servers import PASSWORD, USER
from real_servers import connect

TABLES = 50
LOAD = """DECLARE mark BIGINT;
SET VAR mark = (SELECT mark FROM control WHERE name = :name);
INSERT INTO IDENTIFIER(:name) SELECT * FROM IDENTIFIER('shop.public.' || :name) WHERE id > mark;
UPDATE control SET mark = (SELECT coalesce(max(id), 0) FROM IDENTIFIER(:name)) WHERE name = :name"""


def test_kills_and_a_busy_source_lose_and_double_no_row(rowcall, postgres):
    names, dice = [f"t{n}" for n in range(TABLES)], random.Random(0)
    postgres.run("".join(f"CREATE TABLE {name} (id serial, note text);" for name in names))
    connect(rowcall, postgres)
    rowcall.sql(
        "".join(f"CREATE TABLE {name} (id INT, note STRING);" for name in names)
        + f"CREATE TABLE control AS SELECT 't' || id AS name, 0L AS mark FROM range({TABLES})"
    )
    job = rowcall.job(
        lookup_and_loop("SELECT name FROM control", sql_task("load", LOAD, {"name": "{{input.name}}"}), 8)
    )
    done = threading.Event()

    def keep_writing():
        while not done.wait(0.02):
            postgres.run(
                "".join(
                    f"INSERT INTO {name} (note) SELECT md5(n::text) FROM generate_series(1, 20) n;" for name in names
                )
            )

    writer, kills = threading.Thread(target=keep_writing), 0
    writer.start()
    try:
        while kills < 12:
            process = rowcall.start("run", job)
            while "Started run" not in process.stderr.readline():
                assert process.poll() is None
            for _ in range(3):
                time.sleep(dice.uniform(0, 0.4))
                process.kill()
                kills += rowcall.finish(process, status=None).returncode == -signal.SIGKILL
                process = rowcall.start("resume")
            rowcall.finish(process)
    finally:
        done.set()
        writer.join()
    rowcall("run", job)
    totals = " UNION ALL ".join(
        f"SELECT '{name}' AS name, count(*) AS n, sum(id) AS total FROM {name}" for name in names
    )
    copied = sorted([str(value) for value in row.values()] for row in rowcall.sql(totals))
    assert copied == sorted(postgres.run(totals))


def test_init_writes_a_bundle_that_copies_whole_and_by_increment(rowcall, database):
    odd = '"Order {Lines}"' if database.kind == "postgresql" else "`Order {Lines}`"
    database.run(f"""CREATE TABLE shops (id int PRIMARY KEY, name text, updated_at timestamp NULL);
INSERT INTO shops VALUES (1, 'Kobe', '2026-01-01'), (2, 'Nara', '2026-02-01'), (4, 'Nowhere', '2038-01-01');
CREATE TABLE {odd} ({odd} int, created_at timestamp NULL); INSERT INTO {odd} VALUES (1, NULL);
CREATE VIEW unwanted AS SELECT 1 AS n""")
    url = f"{database.kind}://{USER}:{PASSWORD.replace('&', '%26')}@127.0.0.1:{database.port}/{database.name}"
    assert "Found 2 tables, of which 1 can" in rowcall("init", "bakery", "--from-database", url).stdout
    folder = rowcall.folder / "bakery"
    assert not any("s3same" in file.read_text() for file in folder.rglob("*.*"))
    assert "warning" not in rowcall("validate", "--strict", cwd=folder).stderr
    rowcall("run", "--strict", cwd=folder)
    assert rowcall.sql("SELECT target_table AS t, key_columns AS k, watermark_column AS w FROM bakery.control") == [
        {"t": "order_lines_", "k": [], "w": None},
        {"t": "shops", "k": ["id"], "w": "updated_at"},
    ]
    database.run(f"""UPDATE shops SET name = 'unseen' WHERE id = 1; DELETE FROM {odd};
UPDATE shops SET name = 'Kyoto', updated_at = '2026-03-01' WHERE id = 2; INSERT INTO shops VALUES (3, 'Ise', NULL)""")
    rowcall("run", "--strict", cwd=folder)
    assert rowcall.column("SELECT name FROM bakery.shops ORDER BY id") == ["Kobe", "Kyoto", "Ise", "Nowhere"]
    assert rowcall.sql("FROM bakery.order_lines_") == []
    database.run("ALTER TABLE shops ADD size int DEFAULT 7")
    rowcall("run", cwd=folder)
    assert rowcall.column("SELECT size FROM bakery.shops") == [7] * 4


def test_init_that_cannot_log_in_leaves_nothing(rowcall, postgres):
    done = rowcall("init", "bakery", "--from-database", f"{postgres.url}?user={USER}&password=s3same", status=1)
    assert "password authentication failed" in done.stderr and "s3same" not in done.stderr
    assert not (rowcall.folder / "bakery").exists() and not (rowcall.home / "secrets/bakery").exists()
