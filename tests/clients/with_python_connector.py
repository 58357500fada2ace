"""databricks-sql-connector and its SQLAlchemy dialect, over Thrift and over the Statement Execution routes."""

import datetime as dt
import site
import threading
from decimal import Decimal
from pathlib import Path

import databricks
import pandas as pd
import pytest
from conftest import ENDLESS_SQL, wait_until
from installing import virtual_environment
from shop import EVERY_TYPE, MANY_ROWS, Shop

pytest_plugins = ["shop"]

(PACKAGES,) = virtual_environment("connector").glob("lib/*/site-packages")
site.addsitedir(PACKAGES)
databricks.__path__.append(str(PACKAGES / "databricks"))

import sqlalchemy as sa  # noqa: E402
from databricks import sql  # noqa: E402
from databricks.sql.backend.types import CommandState  # noqa: E402
from sqlalchemy import orm  # noqa: E402

WAYS = {"thrift": {}, "statements": {"use_sea": True}}


def options_for(server):
    return {"_port": server.port, "_tls_trusted_ca_file": server.certificate, "enable_telemetry": False}


def connect(server, token=None, **options):
    return sql.connect("localhost", server.http_path, token or server.token, **options_for(server), **options)


def rows(cursor, *statement):
    return [tuple(row) for row in cursor.execute(*statement).fetchall()]


def result_files(server):
    targets = []
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        try:
            targets.append(descriptor.readlink().name)
        except FileNotFoundError:
            continue
    return sum(name.startswith("result-") for name in targets)


def gauge(server, name):
    lines = server.request("GET", "/api/rowcall/1/metrics").text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(name + " "))


@pytest.fixture(params=WAYS)
def way(request):
    return WAYS[request.param]


@pytest.fixture
def cursor(shop, way):
    with connect(shop, catalog="shop", schema="sales", **way) as connection, connection.cursor() as opened:
        yield opened


@pytest.fixture
def thrift(shop):
    with connect(shop, catalog="shop", schema="sales") as connection, connection.cursor() as opened:
        yield opened


def test_every_type_arrives_with_its_value(thrift):
    nulls = ", ".join(["NULL"] * 19)
    table = thrift.execute(f"SELECT *, NULL nothing FROM ({EVERY_TYPE} UNION ALL SELECT {nulls}) ORDER BY int DESC")
    values, missing = table.fetchall_arrow().to_pylist()
    assert set(missing.values()) == {None}
    assert values == {
        **{"bool": True, "tiny": -1, "small": 2, "int": 3, "big": 9007199254740993, "float": 1.5, "double": 0.1},
        **{
            "dec": Decimal("12345678901234567890.12"),
            "text": "naïve 表",
            "bin": b"\0\xff",
            "day": dt.date(2024, 2, 29),
        },
        "moment": dt.datetime(2024, 2, 29, 23, 59, 58, 123456, dt.UTC),
        "clock": dt.datetime(2024, 2, 29, 1, 2, 3),
        **{"months": "-1-2", "span": "1 02:03:04.500000000", "list": [1, None], "pairs": [("k", Decimal("1.5"))]},
        **{"record": {"n": 1, "inner": ["x"]}, "variant": '{"a":[1,null]}', "nothing": None},
    }
    kinds = {column[0]: column[1] for column in thrift.description}
    assert (kinds["dec"], kinds["list"], kinds["variant"]) == ("decimal", "array", "variant")


def test_types_come_as_text_when_asked(shop):
    plain = {f"_use_arrow_native_{kind}": False for kind in ("complex_types", "timestamps")}
    with connect(shop, session_configuration={"TIMEZONE": "Asia/Tokyo"}, **plain) as connection:
        text = "SELECT timestamp_seconds(0), array('a\"', NULL), map(1, named_struct('x', 2)), make_interval(0, 1)"
        assert rows(connection.cursor(), text) == [
            ("1970-01-01 09:00:00", '["a\\"",null]', '{"1":{"x":2}}', "1 months")
        ]


def test_each_spelling_of_a_time_zone_can_be_read(thrift):
    for zone, hours in {"UTC+3": 3, "GMT-08:00": -8, "PST": -8, "Z": 0, "+5": 5, "Asia/Kolkata": 5.5}.items():
        thrift.execute(f"SET TIME ZONE '{zone}'")
        (moment,) = thrift.execute("SELECT timestamp_seconds(0)").fetchall_arrow()[0].to_pylist()
        assert (moment.timestamp(), moment.utcoffset()) == (0, dt.timedelta(hours=hours))


def test_without_pyarrow_values_come_as_lists(shop, monkeypatch):
    for name in ("backend.thrift_backend", "result_set", "utils"):
        monkeypatch.setattr(f"databricks.sql.{name}.pyarrow", None)
    with connect(shop) as connection:
        text = "SELECT 0.1F, 2.50, DATE '2024-01-02', NULL, array(1), id FROM range(100000) ORDER BY id"
        found = rows(connection.cursor(), text)
    assert found == [(0.1, Decimal("2.50"), dt.date(2024, 1, 2), None, "[1]", n) for n in range(100_000)]


def test_plain_values_and_awkward_shapes(cursor):
    assert rows(cursor, "SELECT 1 a, 'x' b, 2.50 c, DATE '2024-01-02' d") == [
        (1, "x", Decimal("2.50"), dt.date(2024, 1, 2))
    ]
    assert rows(cursor, "SELECT * FROM markets WHERE id < 0") == []
    assert [column[0] for column in cursor.description] == ["id", "name"]
    awkward = "SELECT array() a, array(named_struct('v', NULL, 'd', INTERVAL 1 DAY)) b, map() c"
    assert cursor.execute(awkward).fetchall_arrow().to_pylist() == [
        {"a": [], "b": [{"v": None, "d": dt.timedelta(1)}], "c": []}
    ]


def test_parameters_stay_values(cursor):
    moment = dt.datetime(2024, 1, 2, 3, 4, 5, 6, dt.UTC)
    values = ("'; DROP TABLE markets; -- :x ?", 2**40, 0.25, Decimal("-1.50"), True, None, dt.date(2024, 1, 2), moment)
    assert rows(cursor, "SELECT " + ", ".join(f"? c{n}" for n in range(8)), values) == [values]
    assert rows(cursor, "SELECT name FROM IDENTIFIER(:t) WHERE id = :id", {"t": "markets", "id": 2}) == [("south",)]


def test_arrays_and_maps_are_parameters(thrift):
    named = {"ids": [2, None, 7], "by": {"it's": [1.5]}, "k": "it's"}
    assert rows(thrift, "SELECT name, :by[:k][0] FROM markets WHERE array_contains(:ids, id)", named) == [
        ("south", 1.5)
    ]
    assert rows(thrift, "SELECT ? a, size(?) b, '?' c, ? d", ["x", [1, 2, 3], "y"]) == [("x", 3, "?", "y")]


def test_writes_give_their_counts_and_a_session_keeps_its_state(shop, cursor, way):
    assert rows(cursor, "CREATE OR REPLACE TABLE workspace.default.t (n INT)") == []
    assert rows(cursor, "INSERT INTO workspace.default.t VALUES (1), (2), (3)") == [(3, 3)]
    assert way or cursor.rowcount == 3
    cursor.execute("CREATE TEMPORARY VIEW mine AS SELECT sum(n) FROM workspace.default.t")
    assert rows(cursor, "FROM mine") == [(6,)]
    assert rows(cursor, "BEGIN DECLARE n INT DEFAULT 4; SELECT 1; SELECT n * 2 AS v; END") == [(8,)]
    with connect(shop, **way) as other, pytest.raises(sql.ServerOperationError, match="TABLE_OR_VIEW_NOT_FOUND"):
        other.cursor().execute("FROM mine")


def test_a_large_result_comes_in_pages_and_is_freed(shop, cursor):
    cursor.execute(MANY_ROWS)
    assert [row.id for row in cursor.fetchmany(3)] == [0, 1, 2]
    assert result_files(shop) == 1
    assert cursor.fetchall_arrow()["id"].to_pylist() == list(range(3, 400_000))
    cursor.close()
    assert result_files(shop) == 0


def test_a_row_limit_cuts_a_result(shop, way):
    with connect(shop, **way) as connection:
        cursor = connection.cursor(row_limit=2051)
        cursor.execute("SELECT id, if(id % 2 = 0, named_struct('a', array(id)), NULL) s FROM range(1000000000000)")
        table = cursor.fetchall_arrow()
        table.validate(full=True)
        assert (table.num_rows, table["s"].null_count, table["s"][2050].as_py()) == (2051, 1025, {"a": [2050]})


def test_errors_have_their_class_and_state(cursor):
    for statement, text in {
        "FROM absent": r"\[TABLE_OR_VIEW_NOT_FOUND\].*SQLSTATE: 42P01",
        "SELEC 1": r"\[PARSE_SYNTAX_ERROR\].*SQLSTATE: 42601",
        "SELECT 1 DIV (id - 300000) FROM range(400000)": r"\[DIVIDE_BY_ZERO\].*SQLSTATE: 22012",
    }.items():
        with pytest.raises(sql.ServerOperationError, match=text):
            cursor.execute(statement)


def test_a_transaction_is_refused_before_it_begins(shop):
    with connect(shop, ignore_transactions=False) as connection, pytest.raises(sql.Error, match="setting AUTOCOMMIT"):
        connection.autocommit = False


def test_connecting_says_what_is_wrong(shop):
    with pytest.raises(sql.Error, match="the token is wrong"):
        connect(shop, token="another")
    with pytest.raises(sql.Error, match="absent"):
        connect(shop, catalog="absent")
    with pytest.raises(sql.Error, match="caseSensitive"):
        connect(shop, session_configuration={"spark.sql.caseSensitive": "true"})


def test_a_statement_is_cancelled_or_times_out(shop, cursor):
    cursor.execute_async(ENDLESS_SQL)
    assert cursor.is_query_pending()
    cursor.cancel()
    wait_until(lambda: cursor.get_query_state() == CommandState.CANCELLED)
    cursor.execute("SET STATEMENT_TIMEOUT = 1")
    with pytest.raises(sql.ServerOperationError, match="QUERY_EXECUTION_TIMEOUT_EXCEEDED"):
        cursor.execute(ENDLESS_SQL)


def test_another_thread_cancels_a_waiting_cursor(thrift):
    canceller = threading.Thread(target=lambda: wait_until(lambda: thrift.active_command_id) and thrift.cancel())
    canceller.start()
    with pytest.raises(sql.DatabaseError, match="CANCELED"):
        thrift.execute(ENDLESS_SQL)
    canceller.join()
    assert rows(thrift, "SELECT 1") == [(1,)]


def test_the_catalog_is_browsed(thrift):
    assert "shop" in [row.TABLE_CAT for row in thrift.catalogs().fetchall()]
    assert [tuple(row) for row in thrift.schemas("shop", "sa%").fetchall()] == [("sales", "shop")]

    def tables(pattern, **options):
        return [row.TABLE_NAME for row in thrift.tables("shop", "SALES", pattern, **options).fetchall()]

    assert tables("order_lines") == ["order_lines", "orderxlines"]
    assert tables(r"order\_lines") == ["order_lines"]
    assert tables("%", table_types=["VIEW"]) == ["names"]
    assert tables("(.*") == []
    columns = thrift.columns("shop", "sales", r"order\_lines").fetchall()
    assert [(it.COLUMN_NAME, it.DATA_TYPE, it.TYPE_NAME, it.ORDINAL_POSITION) for it in columns] == [
        ("market", 4, "INT", 0),
        ("amount", 3, "DECIMAL(10,2)", 1),
        ("tags", 2003, "ARRAY<STRING>", 2),
    ]


def test_a_user_with_only_select_connects_and_sees_no_more(shop, way):
    with connect(shop, shop.analyst, catalog="shop", schema="sales", **way) as connection:
        cursor = connection.cursor()
        assert rows(cursor, "SELECT current_user(), count(*) FROM markets") == [("analyst", 2)]
        assert [row[1 if way else 2] for row in cursor.tables("shop", "sales").fetchall()] == ["markets"]
        assert [row[0 if way else 3] for row in cursor.columns("shop", "sales").fetchall()] == ["id", "name"]
        for statement in ("FROM order_lines", "DELETE FROM markets"):
            with pytest.raises(sql.ServerOperationError, match="SQLSTATE: 42501"):
                cursor.execute(statement)


def test_what_a_connection_held_is_freed_once_it_is_left(rowcall):
    rowcall.env["ROWCALL_SQL_IDLE_SECONDS"] = "4"
    server = Shop(rowcall)
    reading, waiting = connect(server).cursor(), connect(server).cursor()
    waiting.execute_async(ENDLESS_SQL)
    reading.execute(MANY_ROWS)
    assert result_files(server) == 1

    def is_freed():
        connect(server).close()
        return [result_files(server), *(gauge(server, f"rowcall_sql_{it}") for it in ("sessions", "statements_active"))]

    wait_until(lambda: is_freed() == [0, 0, 0])
    with pytest.raises(sql.DatabaseError, match="Invalid SessionHandle"):
        reading.connection.cursor().execute("SELECT 1")
    for cursor in (reading, waiting):
        cursor.connection.close()
    server.stop()


@pytest.fixture
def engine(shop):
    url = f"databricks://token:{shop.token}@localhost?http_path={shop.http_path}&catalog=shop&schema=sales"
    sa.dialects.registry.register("databricks", "databricks.sqlalchemy", "DatabricksDialect")
    made = sa.create_engine(url, connect_args=options_for(shop))
    yield made
    made.dispose()


def test_sqlalchemy_reflects_tables(engine):
    inspector = sa.inspect(engine)
    assert "order_lines" in inspector.get_table_names() and inspector.get_view_names() == ["names"]
    assert (inspector.has_table("markets"), inspector.has_table("absent")) == (True, False)
    markets = sa.Table("markets", sa.MetaData(), autoload_with=engine)
    assert [(it.name, it.nullable, it.primary_key) for it in markets.columns] == [
        ("id", False, True),
        ("name", True, False),
    ]
    assert (markets.comment, markets.c.name.comment) == ("Where we sell", "As on the sign")
    (key,) = inspector.get_foreign_keys("order_lines")
    assert (key["constrained_columns"], key["referred_table"]) == (["market"], "markets")


def test_sqlalchemys_objects_and_pandas_make_a_round_trip(engine):
    class Base(orm.DeclarativeBase):
        pass

    class Price(Base):
        __tablename__ = "prices"
        id = orm.mapped_column(sa.Integer, primary_key=True, autoincrement=False)
        amount = orm.mapped_column(sa.Numeric(10, 2))

    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add_all([Price(id=1, amount=Decimal("1.25")), Price(id=2)])
        session.commit()
        session.get(Price, 2).amount = Decimal("3.50")
        session.commit()
        assert session.scalar(sa.select(sa.func.sum(Price.amount))) == Decimal("4.75")
    Base.metadata.drop_all(engine)

    frame = pd.DataFrame({"n": [1, 2], "label": ["it's", None], "share": [0.5, 1.5]})
    frame.to_sql("frames", engine, index=False)
    pd.testing.assert_frame_equal(pd.read_sql("SELECT * FROM frames ORDER BY n", engine), frame)
    with engine.connect() as connection:
        connection.execute(sa.text("DROP TABLE frames"))
