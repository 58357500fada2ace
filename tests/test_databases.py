"""Other databases, as far as that needs no server: SQLite, addresses and stand-ins. databases/ has the rest."""

import sqlite3
from contextlib import closing

import notebooks
import pytest
from conftest import BINARY, settings_validator

PRODUCTION = "jdbc:postgresql://127.0.0.1:1/shop"


def sqlite(file, script=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        *changes, last = script.split(";")
        database.executescript(";".join(changes))
        return database.execute(last).fetchall()


def test_sqlite_is_read_by_its_declared_types_and_else_by_its_values(rowcall):
    sqlite(
        rowcall.folder / "shop.db",
        """CREATE TABLE t (id INTEGER, word TEXT COLLATE NOCASE, x REAL, price DECIMAL(5,2), ok BOOLEAN, day DATE,
          seen DATETIME, raw BLOB, loose);
        INSERT INTO t VALUES (5000000000, 'A', 0.1, 1.5, 1, '2024-02-29', '2024-02-29T01:02:03.5+01:00', X'61', 1),
          (2, 'a', NULL, NULL, NULL, NULL, NULL, NULL, 2.5);""",
    )
    shown = notebooks.printed(
        rowcall,
        """frame = spark.read.jdbc("jdbc:sqlite:shop.db", "t")
print(*(kind for _, kind in frame.dtypes))
print(*frame.where("word = 'A'").selectExpr(*(f"string({name})" for name in frame.columns)).collect()[0], sep="|")
print(frame.where("word = 'a'").count(), frame.where("word < 'a' AND id > 2").count())""",
    )
    assert shown.splitlines() == [
        "bigint string double decimal(5,2) boolean date timestamp binary double",
        "5000000000|A|0.1|1.50|true|2024-02-29|2024-02-29 00:02:03.5|a|1.0",
        "1 1",
    ]


@pytest.mark.parametrize("column", ["INT) AS 'abc'", "INT) AS 1.5", "DATE) AS 1700000000", "TEXT) AS X'ff'"])
def test_a_value_of_another_type_in_sqlite_is_an_error(rowcall, column):
    kind, value = column.split(") AS ")
    sqlite(rowcall.folder / "shop.db", f"CREATE TABLE t (odd {kind}); INSERT INTO t VALUES ({value});")
    assert "the column `odd` holds" in notebooks.error_of(rowcall, 'spark.read.jdbc("jdbc:sqlite:shop.db", "t").show()')


def test_sqlite_takes_writes_whole_or_not_at_all(rowcall):
    notebooks.run(
        rowcall,
        notebooks.RAISES,
        r"""url = "jdbc:sqlite:new.db"
frame = spark.sql("SELECT 1L AS id, 'a\\0\\'b' AS word, 1.25 AS price, TIMESTAMP '2024-02-29 01:02:03.5' AS seen")
frame.write.jdbc(url, "t")
assert spark.read.jdbc(url, "t").collect() == frame.collect()
too_exact = spark.sql("SELECT 0.12345678901234567 AS price")
assert "cannot be given" in raises(too_exact.write.jdbc, url, "t", "overwrite")
attaching = {"sessionInitStatement": "ATTACH 'other.db' AS other"}
assert "attached" in raises(spark.read.jdbc(url, "t", properties=attaching).collect)""",
    )
    assert sqlite(rowcall.folder / "new.db", "SELECT * FROM t") == [(1, "a\0'b", 1.25, "2024-02-29 01:02:03.5")]


def test_sql_reaches_an_sqlite_file_only_in_a_volume(rowcall):
    rowcall.sql("CREATE VOLUME main.default.files")
    folder = rowcall.home / "volumes/main/default/files"
    for file in (folder / "shop.db", rowcall.folder / "own.db"):
        sqlite(file, "CREATE TABLE t AS SELECT 7 AS n;")
    (folder / "link.db").symlink_to(rowcall.folder / "own.db")
    query = "CREATE TEMPORARY VIEW t USING jdbc OPTIONS (url 'jdbc:sqlite:{}', dbtable 't'); FROM t"
    assert rowcall.column(query.format("/Volumes/main/default/files/shop.db")) == [7]
    for path in (rowcall.folder / "own.db", "/Volumes/main/default/files/link.db"):
        assert rowcall("sql", query.format(path), status=1).stdout == ""


def test_init_copies_an_sqlite_file(rowcall):
    sqlite(rowcall.folder / "shop.db", "CREATE TABLE control (id INT PRIMARY KEY); INSERT INTO control VALUES (1);")
    rowcall("init", "copy", "--from-database", "sqlite:shop.db")
    rowcall("run", cwd=rowcall.folder / "copy")
    assert rowcall.column("FROM copy.control_2") == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("url 'jdbc:oracle:thin:scott/s3same@//127.0.0.1/x', dbtable 't'", "databases of the kind 'oracle'"),
        ("url 's3same', dbtable 't'", "is no URL"),
        ("url 'jdbc:postgresql://127.0.0.1:99999/x', dbtable 't'", "no valid port"),
        ("url 'jdbc:postgresql://127.0.0.1:1,127.0.0.1:2/x', dbtable 't'", "several hosts"),
        ("url 'jdbc:postgresql://127.0.0.1:1/x?socketFactory=Mine', dbtable 't'", "socketFactory"),
        ("url 'jdbc:mysql://127.0.0.1:1/x?serverTimezone=Asia/Tokyo', dbtable 't'", "serverTimezone"),
        (f"url '{PRODUCTION}', password 's3same', dbtable 't', query 'SELECT 1'", "not both"),
        (f"url '{PRODUCTION}', password secret('a', 'b'), dbtable 't'", "Secret does not exist"),
        ("dbtable 't'", "url is required"),
    ],
)
def test_a_wrong_address_is_named_without_its_password(rowcall, options, message):
    printed = rowcall("sql", f"CREATE TABLE t USING JDBC OPTIONS ({options})", status=1).stderr
    assert message in printed and "s3same" not in printed.replace("url 's3same'", "")


def test_connections_can_be_listed_changed_and_dropped(rowcall):
    rowcall.sql("CREATE CONNECTION a TYPE postgresql OPTIONS (host '127.0.0.1', port 1, password 'x') COMMENT 'old'")
    assert "'oracle'" in rowcall("sql", "CREATE CONNECTION o TYPE oracle OPTIONS (host '127.0.0.1')", status=1).stderr
    rowcall.sql("ALTER CONNECTION a OPTIONS (host '127.0.0.1', port 2); ALTER CONNECTION a RENAME TO b")
    assert [(row["name"], row["type"], row["comment"]) for row in rowcall.sql("SHOW CONNECTIONS")] == [
        ("b", "POSTGRESQL", "old")
    ]
    assert rowcall.sql("DESCRIBE CONNECTION b")[-1]["info_value"] == "host -> 127.0.0.1, port -> 2"
    assert rowcall.column("SELECT connection_name FROM system.information_schema.connections") == ["b"]
    assert "CONNECTION_NOT_FOUND" in rowcall("sql", "FROM remote_query('a', query => 'SELECT 1')", status=1).stderr
    elsewhere = "FROM remote_query('b', query => 'SELECT 1', host => '127.0.0.1')"
    assert "PARAMETER_NOT_SUPPORTED" in rowcall("sql", elsewhere, status=1).stderr
    assert rowcall.sql("DROP CONNECTION b; DROP CONNECTION IF EXISTS b; SHOW CONNECTIONS") == []


@pytest.fixture
def fixtures(rowcall):
    rowcall.sql("""CREATE CATALOG fixtures; CREATE SCHEMA fixtures.public;
        CREATE TABLE fixtures.public.orders AS FROM VALUES (1, 'a\\\\b'), (2, 'Shop') AS t(id, Shop)""")


def test_a_catalog_stands_in_for_a_connection(rowcall, fixtures):
    rowcall.write("rowcall.yml", {"databases": {"Shop_DB": {"catalog": "fixtures"}}})
    rowcall.sql("""CREATE CONNECTION shop_db TYPE postgresql OPTIONS (host secret('not', 'here'));
        CREATE FOREIGN CATALOG shop USING CONNECTION shop_db OPTIONS (database 'shop')""")
    assert rowcall.column("SELECT id FROM shop.public.orders WITH (fetchSize = 1) WHERE id > 1") == [2]
    assert [row["tableName"] for row in rowcall.sql("SHOW TABLES IN shop.public")] == ["orders"]
    assert rowcall.column("""FROM remote_query('shop_db', query => 'SELECT max("id") FROM orders')""") == [2]
    assert "read-only" in rowcall("sql", "DELETE FROM shop.public.orders", status=1).stderr


def test_a_catalog_stands_in_for_a_host(rowcall, fixtures):
    rowcall.write("rowcall.yml", {"databases": {"127.0.0.1": {"catalog": "fixtures"}}})
    shown = notebooks.printed(
        rowcall,
        rf'''url = "{PRODUCTION}"
print(spark.read.jdbc(url, """(SELECT id FROM orders WHERE "Shop" = 'a\\b') AS t""").collect())
orders = spark.read.jdbc(url, '"public"."orders"', predicates=["id = 2", "id = 2"])
orders.write.jdbc(url, "log", "append")
orders.select("shop", "id").write.jdbc(url, "log", "append")''',
    )
    assert shown == "[Row(id=1)]\n"
    assert rowcall.column("SELECT id FROM fixtures.public.log") == [2] * 4


def test_the_pytest_plugins_stand_in_wins_over_the_projects_entry(rowcall, fixtures, monkeypatch):
    monkeypatch.syspath_prepend(BINARY.parent / "python")
    from pytest_rowcall.driver import Rowcall

    rowcall.write("rowcall.yml", {"databases": {"127.0.0.1:1": {"address": "127.0.0.1:2"}}})
    plugin = Rowcall(BINARY, rowcall.home, rowcall.folder)
    plugin.stand_in("127.0.0.1", catalog="fixtures")
    view = f"CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url '{PRODUCTION}', dbtable 'orders o')"
    assert plugin.sql(f"{view}; SELECT count(*) AS n FROM v") == [{"n": 2}]


@pytest.mark.parametrize(
    "entry",
    [
        {"password": "s3same"},
        {"options": {"password": "s3same"}},
        {"address": "jdbc:postgresql://baker:s3same@127.0.0.1"},
        {"catalog": "main", "user": "baker"},
        {"max_connections": 0},
        {"hots": "127.0.0.1"},
        "main",
    ],
)
def test_a_wrong_entry_is_refused_by_validate_and_by_the_schema(rowcall, entry):
    settings = {"databases": {"127.0.0.1": entry}}
    rowcall.write("rowcall.yml", settings)
    job = rowcall.job([{"task_key": "t", "notebook_task": {"notebook_path": rowcall.notebook("a.py", "")}}])
    printed = rowcall("validate", job, status=2).stderr
    assert "rowcall.yml:3:3" in printed and "s3same" not in printed
    assert not settings_validator().is_valid(settings)
