"""SQL Server's client, against a player of its protocol. No real server can be had for tests."""

import re
import struct
import threading
import uuid
from datetime import date

import notebooks
import pytest
from network import make_certificate
from sql_server import Column, SqlServer, error, long_text, playing, result, sized, small

DAY = (date(2024, 2, 29).toordinal() - 1).to_bytes(3, "little")
DAYS_SINCE_1900 = (date(2024, 2, 29) - date(1900, 1, 1)).days
TIME = (47655_1234567).to_bytes(5, "little")  # 13:14:15.1234567
ID = "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"
# With Spark's type, and the value as a string.
COLUMNS = [
    (small("flag", [0x68, 1], b"\1"), "boolean", "true"),
    (small("tiny", [0x26, 1], b"\xff"), "smallint", "255"),
    (small("id", [0x26, 4], struct.pack("<i", -7)), "int", "-7"),
    (small("big", [0x26, 8], struct.pack("<q", 2**63 - 1)), "bigint", str(2**63 - 1)),
    (small("single", [0x6D, 4], struct.pack("<f", 0.1)), "float", "0.1"),
    (small("wide", [0x6D, 8], struct.pack("<d", 0.1)), "double", "0.1"),
    (
        small("exact", [0x6A, 17, 38, 2], b"\0" + (10**38 - 1).to_bytes(16, "little")),
        "decimal(38,2)",
        f"-{'9' * 36}.99",
    ),
    (small("cash", [0x6E, 8], struct.pack("<iI", 1, 1)), "decimal(19,4)", "429496.7297"),
    (small("born", [0x28], DAY), "date", "2024-02-29"),
    (small("old", [0x6F, 8], struct.pack("<iI", DAYS_SINCE_1900, 2)), "timestamp", "2024-02-29 00:00:00.007"),
    (small("seen", [0x2A, 7], TIME + DAY), "timestamp", "2024-02-29 13:14:15.123456"),
    (small("sent", [0x2B, 7], TIME + DAY + struct.pack("<h", 540)), "timestamp", "2024-02-29 13:14:15.123456"),
    (small("clock", [0x29, 7], TIME), "timestamp", "1970-01-01 13:14:15.123"),
    (small("guid", [0x24, 16], uuid.UUID(ID).bytes_le), "string", ID),
    (sized("code", 0xAF, 3, "é  ".encode("cp1252")), "string", "é  "),
    (sized("name", 0xE7, 20, "東京 🍞".encode("utf-16-le")), "string", "東京 🍞"),
    (sized("blank", 0xA7, 5, b""), "string", ""),
    (sized("raw", 0xA5, 5, b"ab", b""), "binary", "ab"),
    (long_text("note", "é" * 5000), "string", "é" * 5000),
    (long_text("unsaid", ""), "string", ""),
]
VARIANT = Column("anything", b"\x62" + struct.pack("<I", 8009), bytes(4), bytes(4))


def answering(columns, **options):
    def answer(batch):
        if not (asked := re.match(r"\s*SELECT (.*) FROM t\b", batch)):
            return None
        names = re.findall(r'"(\w+)"', asked[1])
        chosen = [each for each in columns if each.name in names] or columns
        return result(chosen, False) if batch.endswith("1 = 0") else result(chosen, **options)

    return answer


@pytest.fixture
def played(rowcall):
    certificate = make_certificate(rowcall.folder, "server")
    with playing(SqlServer(certificate, "a;b}c", answering([each[0] for each in COLUMNS]))) as running:
        yield running


def url_of(played, tls="trustServerCertificate=true", password="{a;b}}c}"):
    return f"jdbc:sqlserver://127.0.0.1:{played.port};databaseName=shop;user=baker;password={password};{tls}"


def view_of(played, **options):
    return f"CREATE TEMPORARY VIEW t USING jdbc OPTIONS (url '{url_of(played, **options)}', dbtable 't');"


def test_each_type_has_sparks_type_and_its_value(rowcall, played):
    types = ", ".join(f"typeof({column.name}) AS {column.name}" for column, _, _ in COLUMNS)
    texts = ", ".join(f"string({column.name}) AS {column.name}" for column, _, _ in COLUMNS)
    assert rowcall.sql(f"{view_of(played)} SELECT {types} FROM t")[0] == {each.name: kind for each, kind, _ in COLUMNS}
    values, nulls = rowcall.sql(f"{view_of(played)} SELECT {texts} FROM t")
    assert values == {column.name: text for column, _, text in COLUMNS}
    assert set(nulls.values()) == {None} and set(played.databases) == {"shop"}


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("id FROM t WHERE id < 0 LIMIT 5", 'TOP (5) "id" FROM t WHERE "id" < 0'),
        ("name FROM t WHERE name = 'it''s' LIMIT 5", """"name" FROM t WHERE "name" = N'it''s\'"""),
        ("name FROM t WHERE name > 'a'", '"name" FROM t'),
        (
            "old FROM t WHERE old >= '2024-02-29 00:00:00.007'",
            """"old" FROM t WHERE "old" > CAST('2024-02-29 00:00:00.003' AS datetime2)""",
        ),
    ],
)
def test_it_is_sent_only_the_tests_that_lose_no_row(rowcall, played, query, sent):
    rowcall.sql(f"{view_of(played)} SELECT {query}")
    assert played.batches[-1] == f"SELECT {sent}"


def test_the_certificate_and_the_password_are_checked(rowcall, played):
    assert "certificate" in rowcall("sql", view_of(played, tls=""), status=1).stderr
    assert played.databases == []
    refused = rowcall("sql", view_of(played, password="s3same"), status=1).stderr
    assert f"SQL Server at 127.0.0.1:{played.port}/shop: Login failed" in refused and "s3same" not in refused
    url = url_of(played, f"serverCertificate={played.certificate[0]}")
    assert notebooks.printed(rowcall, f"print(spark.read.jdbc({url!r}, 't').count())") == "2\n"


def test_an_error_after_some_rows_fails_the_read(rowcall, played):
    played.answer = answering([COLUMNS[2][0]], ending=error("Divide by zero error encountered."))
    assert "Divide by zero" in rowcall("sql", f"{view_of(played)} CREATE TABLE copy AS FROM t", status=1).stderr


def test_a_type_that_spark_lacks_is_refused_with_its_column(rowcall, played):
    played.answer = answering([COLUMNS[2][0], VARIANT])
    assert "sql_variant of the column `anything`" in rowcall("sql", f"{view_of(played)} FROM t", status=1).stderr
    assert rowcall.column(f"{view_of(played)} SELECT id FROM t") == [-7, None]


def test_a_query_that_is_too_slow_is_cut_off(rowcall, played):
    quick, over = played.answer, threading.Event()
    played.answer = lambda batch: over.wait() and None if batch.startswith('SELECT "id"') else quick(batch)
    slow = view_of(played).replace("dbtable", "queryTimeout 1, dbtable")
    assert "queryTimeout of 1 second" in rowcall("sql", f"{slow} SELECT id FROM t", status=1).stderr
    over.set()


def test_a_write_is_one_transaction(rowcall, played):
    played.answer = lambda batch: error("Invalid object name 'u'.") if "FROM u" in batch else None
    frame = r"""spark.sql(r"SELECT 'it\'s\\\n' AS s, true AS b, X'00' AS x, TIMESTAMP '2024-02-29' AS t")"""
    notebooks.run(rowcall, f"{frame}.write.jdbc({url_of(played)!r}, 'u')")
    assert played.batches[-4:] == [
        "BEGIN TRANSACTION",
        'CREATE TABLE u ("s" NVARCHAR(MAX), "b" BIT, "x" VARBINARY(MAX), "t" DATETIME) ',
        """INSERT INTO u ("s", "b", "x", "t") VALUES ((CAST(N'' AS nvarchar(max)) + N'it''s\\' + N'\n'), 1, 0x00, """
        "CAST('2024-02-29 00:00:00' AS datetime2))",
        "COMMIT",
    ]
