"""The types and values that Spark's JDBC source reads and writes, on real servers."""

import ast

import notebooks
import pytest
from delta_oracle import Delta, running
from real_servers import prelude

pytest_plugins = ["real_servers"]

# Each type with its values.
POSTGRESQL = {
    "boolean": ["true", "false"],
    "bit(1)": ["B'1'", "B'0'"],
    "bit(10)": ["B'0100000011'"],
    "varbit": ["B'101'"],
    "smallint": ["-32768", "32767"],
    "integer": ["-2147483648", "0"],
    "bigint": ["9223372036854775807"],
    "oid": ["4294967295"],
    "real": ["0.1", "'NaN'", "'-Infinity'", "1e-40"],
    "float8": ["0.1", "'-0'", "1.7976931348623157e308"],
    "numeric(12,2)": ["-1234567890.10", "0", "0.05", "10000"],
    "numeric(38,0)": ["99999999999999999999999999999999999999"],
    "numeric(65,30)": ["1.0005", "-1.00049", "99999.9995"],
    "numeric": ["0.0000000000000000005", "-12345678901234567890.1234567890123456785", "1e-30"],
    "money": ["1234.5"],
    "text": ["''", "'東京 🍞'"],
    "varchar(5)": ["'a '"],
    "char(4)": ["'é'", "''"],
    "name": ["'a'"],
    '"char"': ["'a'"],
    "uuid": ["'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"],
    "json": ["'{\"b\":  1}'"],
    "jsonb": ['\'{"b":  1, "a": [null]}\''],
    "xml": ["'<a> b</a>'"],
    "interval": ["'1 year 2 days 3.5 seconds'"],
    "inet": ["'10.0.0.1'", "'10.0.0.1/8'"],
    "int4range": ["'[1,5]'"],
    "point": ["'(1,2.5)'"],
    "mood": ["'glad'"],
    "pair": ["ROW(1, 'a b')", "ROW(NULL, NULL)"],
    "positive": ["7"],
    "bytea": ["'\\x00ff'", "''"],
    "date": ["'2024-02-29'", "'1500-01-01'", "'infinity'", "'-infinity'"],
    "timestamp": [
        "'2024-02-29 13:14:15.123456'",
        "'1969-12-31 23:59:59.999999'",
        "'1500-01-01'",
        "'infinity'",
        "'-infinity'",
    ],
    "timestamptz": ["'2024-02-29 13:14:15.5+09'"],
    "time": ["'13:14:15.123456'", "'00:00:00'"],
    "timetz": ["'13:14:15.123456+09'", "'01:00:00+09'"],
    "int[]": ["'{1,NULL}'", "'{}'"],
    "int[][]": ["'{{1,2},{3,4}}'"],
    "text[]": ['\'{"a,b","",NULL}\''],
    "numeric(5,2)[]": ["'{1.5}'"],
    "uuid[]": ["'{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}'"],
    "mood[]": ["'{glad}'"],
    "timestamp[]": ["'{2024-02-29 13:14:15.123456}'"],
    "date[]": ["'{2024-02-29}'"],
}
MYSQL = {
    "tinyint(1)": ["0", "2"],
    "bit(1)": ["1", "0"],
    "bit(10)": ["259", "1", "200"],
    "tinyint": ["-128"],
    "tinyint unsigned": ["255"],
    "smallint": ["-32768"],
    "smallint unsigned": ["65535"],
    "mediumint": ["-8388608"],
    "mediumint unsigned": ["16777215"],
    "int": ["-2147483648"],
    "int unsigned": ["4294967295"],
    "bigint": ["-9223372036854775808"],
    "bigint unsigned": ["18446744073709551615"],
    "float": ["0.1", "1234567.9"],
    "float unsigned": ["0.1"],
    "double": ["0.1", "1.7976931348623157e308"],
    "decimal(12,2)": ["-1234567890.10"],
    "decimal(5,0) unsigned": ["99999"],
    "decimal(65,30)": ["1.0005", "-1.00049"],
    "char(4)": ["'é'", "''"],
    "varchar(5)": ["'a '"],
    "varchar(5) CHARACTER SET latin1": ["'é'"],
    "text": ["'東京 🍞'"],
    "longtext": ["''"],
    "json": ["'{\"b\":  1}'"],
    "enum('a', 'long')": ["'a'"],
    "set('a', 'b')": ["'a,b'", "'a'"],
    "binary(3)": ["'a'"],
    "varbinary(3)": ["X'00ff'"],
    "blob": ["X'00ff'"],
    "date": ["'2024-02-29'", "'1500-01-01'", "'0000-00-00'"],
    "year": ["2024"],
    "datetime(6)": ["'2024-02-29 13:14:15.123456'", "'0000-00-00'"],
    "timestamp(3) NULL": ["'2024-02-29 13:14:15.123'"],
    "time(6)": ["'13:14:15.123456'"],
}
SHOW = """
def shown(frame):
    texts = [F.hex(name) if kind == "binary" else F.col(name).cast("string") for name, kind in frame.dtypes]
    return frame.dtypes, rows(frame.select(texts))
def tried(action):
    try:
        return action()
    except Exception as error:
        return "failed", str(error)[:300]
"""
WRITTEN = """SELECT true AS flag, 1Y AS tiny, 2S AS small, 3 AS whole, 4L AS big, 0.1F AS single,
1e-300 AS wide, -1.50 AS price, 'it\\\\'s \\\\\\\\ 🍞' AS note, X'00FF' AS raw, DATE '1500-03-01' AS born,
TIMESTAMP '2024-02-29 13:14:15.623456' AS seen, TIMESTAMP_NTZ '2024-02-29 13:14:15.623456' AS wall,
CAST(NULL AS STRING) AS none"""


@pytest.fixture(scope="module")
def spark():
    with running() as address, Delta(address) as delta:
        yield delta


@pytest.fixture(params=["postgresql", "mysql"])
def source(request, started):
    return started(request.param)


def both(rowcall, spark, source, program):
    """The value of `answers` in Rowcall and in Spark. The program can tell them apart by WHO."""
    driver = "org.postgresql.Driver" if source.kind == "postgresql" else "org.mariadb.jdbc.Driver"
    start = f"{prelude(source)}{SHOW}LOGIN.update(driver={driver!r}, allowPublicKeyRetrieval='true')"
    theirs = spark.python(f"{start}\nWHO = 'theirs'\n{program}\nanswers")
    assert theirs.error is None, theirs.message
    return ast.literal_eval(notebooks.printed(rowcall, start, f"WHO = 'ours'\n{program}\nprint(answers)")), theirs.value


def check_alike(ours, theirs):
    differing = [key for key in theirs if ours[key] != theirs[key] and not ours[key][0] == theirs[key][0] == "failed"]
    assert not differing, "".join(f"\n{key}:\n  ours  {ours[key]}\n  Spark {theirs[key]}" for key in differing)


def test_each_type_reads_as_in_spark(rowcall, spark, source):
    types = POSTGRESQL if source.kind == "postgresql" else MYSQL
    script = "SET sql_mode = '';"
    if source.kind == "postgresql":
        script = "CREATE TYPE mood AS ENUM ('glad'); CREATE TYPE pair AS (a int, b text);"
        script += "CREATE DOMAIN positive AS int CHECK (VALUE > 0);"
    for index, (kind, values) in enumerate(types.items()):
        script += f"CREATE TABLE t{index} (c {kind}); INSERT INTO t{index} VALUES (NULL), ({'), ('.join(values)});"
    source.run(script)
    program = f"""answers = {{}}
for index, kind in enumerate({[*types]!r}):
    answers[kind] = tried(lambda: shown(read(dbtable=f"t{{index}}")))
    if "time" in kind:
        answers[kind + " ntz"] = tried(lambda: shown(read(dbtable=f"t{{index}}", preferTimestampNTZ=True)))
    if kind.startswith(("char(", "enum")):
        for test in ("c = 'é'", "c IN ('a', 'é ')", "c < 'é'", "c::string = 'é'", "c LIKE 'é'", "upper(c) = 'É'"):
            frame = read(dbtable=f"t{{index}}", pushDownPredicate=False)
            answers[kind + test] = tried(lambda: shown(frame.select("c").where(test)))"""
    ours, theirs = both(rowcall, spark, source, program)
    check_alike(ours, theirs)
    assert [key for key, value in theirs.items() if value[0] == "failed"] in ([], ["timestamp ntz"])


def test_a_custom_schema_converts_as_in_spark(rowcall, spark, source):
    source.run(
        "CREATE TABLE t (n int, d decimal(8,3), s varchar(9), w timestamp NULL); "
        "INSERT INTO t VALUES (7, -1.555, '12', '2024-02-29 13:14:15')"
    )
    schemas = [
        "n STRING",
        "n BIGINT",
        "N DECIMAL(10,2)",
        "n DOUBLE",
        "d INT",
        "d DECIMAL(5,2)",
        "d DOUBLE",
        "d STRING",
        "s INT",
        "w DATE",
        "w TIMESTAMP_NTZ",
        "other INT",
    ]
    program = f"answers = {{each: tried(lambda: shown(read(dbtable='t', customSchema=each))) for each in {schemas!r}}}"
    check_alike(*both(rowcall, spark, source, program))


def test_a_write_creates_sparks_columns_and_values(rowcall, spark, source):
    more = ", array(1, NULL) AS numbers, array('a\\\\'') AS words" if source.kind == "postgresql" else ""
    both(
        rowcall,
        spark,
        source,
        f'answers = write(spark.sql("""{WRITTEN}{more}"""), WHO); answers = write(spark.range(2), WHO + "_ids") or 0',
    )
    columns = """SELECT column_name, data_type, numeric_precision, numeric_scale, datetime_precision{}
        FROM information_schema.columns WHERE table_name = '{}' AND table_schema IN ('public', '{}')
        ORDER BY ordinal_position"""

    def stored(who):
        values = (
            "*"
            if source.kind == "postgresql"
            else "flag + 0, tiny, small, whole, big, single, wide, price, note, hex(raw), born, seen, wall, none"
        )
        return [
            source.run(each)
            for each in (
                columns.format("", who, source.name),
                columns.format(", is_nullable", f"{who}_ids", source.name),
                f"SELECT {values} FROM {who}",
            )
        ]

    assert stored("ours") == stored("theirs")
