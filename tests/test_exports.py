"""`sql` and `iterations` write CSV and Parquet."""

import csv
import datetime
import decimal

import pyarrow.parquet as pq
from conftest import loop, sql_task


def test_csv_keeps_text_as_text(rowcall):
    query = (
        "SELECT * FROM VALUES ('=1+1', -5, array(1, 2)), ('a,\"b\"\n東', NULL, NULL), ('', 0, array()) t(`@s`, n, a)"
    )
    printed = rowcall("sql", query, "--format", "csv").stdout
    assert printed == '"\'@s",n,a\n"\'=1+1",-5,"[1,2]"\n"a,""b""\n東",,\n"",0,[]\n'
    rowcall("sql", query, "-o", "out/rows.CSV")
    assert (rowcall.folder / "out/rows.CSV").read_text() == "\ufeff" + printed


def test_parquet_keeps_values_and_types(rowcall):
    values = "0.1BD + id AS d, TIMESTAMP_NTZ '2026-01-31 01:02:03.456789' AS t, map(1, X'00ff') AS m, '=1' AS s"
    rowcall(
        "sql", f"CREATE TEMP VIEW v AS SELECT {values} FROM range(5000); TABLE v ORDER BY d; -- last", "-o", "a.parquet"
    )
    rows = pq.read_table(rowcall.folder / "a.parquet").to_pylist()
    assert [row["d"] for row in rows] == [decimal.Decimal("0.1") + each for each in range(5000)]
    assert list(rows[0].values())[1:] == [datetime.datetime(2026, 1, 31, 1, 2, 3, 456789), [(1, b"\0\xff")], "=1"]
    for query, columns, count in (
        ("SELECT 1 AS n WHERE false", ["n"], 0),
        ("SHOW SCHEMAS LIKE 'default'", ["databaseName"], 1),
    ):
        rowcall("sql", query, "--format", "parquet", "-o", "other")
        table = pq.read_table(rowcall.folder / "other")
        assert (table.column_names, table.num_rows) == (columns, count)


def test_a_failure_leaves_the_file_as_it_was(rowcall):
    rowcall.write("a.parquet", "old")
    assert "line 1:18" in rowcall("sql", "SELECT 1; SELECT nothing", "-o", "a.parquet", status=1).stderr
    assert "NO_RESULT" in rowcall("sql", "CREATE SCHEMA s", "-o", "a.parquet", status=1).stderr
    assert (rowcall.folder / "a.parquet").read_text() == "old"
    for flags in (
        ("-o", "a.xlsx"),
        ("--format", "parquet"),
        ("--format", "csv", "--json"),
        ("--format", "csv", "-o", "."),
    ):
        rowcall("sql", "SELECT 1", *flags, status=2)


def test_iterations_are_written_with_their_rows(rowcall):
    rows = [{"n": "1", "State": "=x"}, {"n": "0", "late": [1]}]
    rowcall("run", rowcall.job([loop(rows, sql_task("t", "SELECT 1 / int(:n)", {"n": "{{input.n}}"}))]), status=1)
    first, second = csv.DictReader(rowcall("iterations", 1, "loop", "--format", "csv").stdout.splitlines())
    assert (first["state"], first["input_State"], first["late"], second["late"]) == ("SUCCESS", "'=x", "", "[1]")
    rowcall("iterations", 1, "loop", "--failed", "-o", "failed.parquet")
    [row] = pq.read_table(rowcall.folder / "failed.parquet").to_pylist()
    assert (row["index"], row["n"], row["start_time"].year > 2000) == (1, "0", True) and "DIVIDE_BY_ZERO" in row[
        "error"
    ]
