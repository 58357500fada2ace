"""Files as tables: Parquet, mapped volumes, and COPY INTO through crashes and backups."""

import datetime
import decimal
import gzip
import io
import random
import signal
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import lookup_and_loop, notebook_task, settings_validator, sql_task, wait_until
from databricks.sdk import errors
from databricks.sdk.service import catalog

VOLUME = "/Volumes/main/default/v"
COPY = f"COPY INTO t FROM '{VOLUME}' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"


def put(rowcall, name, content):
    rowcall.write(f"home/volumes/main/default/v/{name}", content)


def parquet(columns, **options):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def test_parquet_has_sparks_types(rowcall):
    noon = datetime.datetime(2026, 1, 31, 12)
    columns = {
        'a "b"': pa.array([255], pa.uint8()),
        "big": pa.array([2**64 - 1], pa.uint64()),
        "price": [decimal.Decimal("1.50")],
        "nested": pa.array([{"x y": [noon], "zoned": noon.replace(tzinfo=datetime.UTC)}]),
        "tags": pa.array([[("k", b"v")]], pa.map_(pa.string(), pa.binary())),
        "day": [noon.date()],
    }
    put(rowcall, "a.parquet", parquet(columns))
    assert [row["data_type"] for row in rowcall.sql(f"DESCRIBE parquet.`{VOLUME}/a.parquet`")] == [
        "smallint",
        "decimal(20,0)",
        "decimal(3,2)",
        "struct<x y:array<timestamp_ntz>,zoned:timestamp>",
        "map<string,binary>",
        "date",
    ]
    values = '`a "b"`, big, price, hour(nested.zoned), hour(nested.`x y`[0]), string(tags["k"]), day'
    (row,) = rowcall.sql(f"SELECT {values} FROM parquet.`{VOLUME}`")
    assert list(row.values()) == [255, 2**64 - 1, 1.5, 12, 12, "v", "2026-01-31"]

    put(rowcall, "a.parquet", parquet({"at": [noon]}, use_deprecated_int96_timestamps=True))
    assert rowcall.column(f"SELECT typeof(at) || hour(at) FROM parquet.`{VOLUME}`") == ["timestamp12"]
    put(rowcall, "a.parquet", parquet({"at": pa.array([noon], pa.timestamp("ns"))}))
    assert "PARQUET_TYPE_ILLEGAL" in rowcall("sql", f"TABLE parquet.`{VOLUME}`", status=1).stderr


def test_parquet_files_are_matched_by_name(rowcall):
    put(rowcall, "a.parquet", parquet({"k": pa.array(range(5000), pa.int32()), "s": [{"x": 1}] * 5000}))
    put(rowcall, "b.parquet", parquet({"s": [{"y": "new"}], "K": pa.array([-1], pa.int32())}))
    assert rowcall.sql(f"SELECT count(*) n, min(k) k, sum(s.x) x, max(s.y) y FROM read_files('{VOLUME}')") == [
        {"n": 5001, "k": -1, "x": 5000, "y": "new"}
    ]
    assert rowcall.column(f"SELECT count(*) FROM read_files('{VOLUME}', schema => 'k BIGINT')") == [5001]
    wrong = rowcall("sql", f"SELECT k FROM read_files('{VOLUME}', schema => 'k DATE')", status=1).stderr
    assert f"Cannot read {VOLUME}/a.parquet. Its column `k` is INT, not DATE." in wrong


def test_a_damaged_file_harms_only_its_statement(rowcall):
    whole, dice = parquet({"k": range(50), "v": [["x"]] * 50}), random.Random(0)
    for number in range(30):
        damaged = bytearray(whole)
        damaged[dice.randrange(len(whole))] ^= 0xFF
        put(rowcall, f"{number}.parquet", bytes(damaged))
    put(rowcall, "good.csv.gz", gzip.compress(b"k\n7\n"))
    read = sql_task("read", f"SELECT * FROM read_files('{VOLUME}/' || :name)", {"name": "{{input.name}}"})
    names = "SELECT id || '.parquet' AS name FROM range(30) UNION ALL SELECT 'good.csv.gz' ORDER BY 1"
    run = rowcall.json("run", rowcall.job(lookup_and_loop(names, read)), status=1)
    *damaged, good = rowcall.iterations(run)
    assert all(VOLUME in each["error"] for each in damaged if each["state"] != "SUCCESS")
    assert good["output"]["rows"] == [{"k": 7, "_rescued_data": None}]


def test_a_project_maps_a_volume_to_its_folder(rowcall):
    rowcall.write("data/markets.csv", "market\nNL\nBE\n")
    lookup = f"SELECT market FROM read_files('{VOLUME}/markets.csv')"
    rowcall.bundle({"job": {"tasks": lookup_and_loop(lookup, sql_task("each", "SELECT 1"))}})
    rowcall.write("rowcall.yml", {"volumes": {"Main.default.v": "data"}})
    rowcall.write("home/rowcall.yml", {"volumes": {"main.default.v": "/nowhere"}})
    assert [each["input"]["market"] for each in rowcall.iterations(rowcall.json("run", "job"))] == ["NL", "BE"]
    assert len(rowcall.json("plan", "job")["tasks"][1]["iterations"]) == 2
    assert len(rowcall.json("sql", lookup, cwd=rowcall.folder / "data")) == 2
    assert "'/nowhere', which is not a folder" in rowcall("sql", lookup, cwd="/", status=1).stderr
    rowcall.sql("CREATE VOLUME main.default.v; DROP VOLUME main.default.v")
    assert (rowcall.folder / "data/markets.csv").exists()

    validator = settings_validator()
    for volumes in [None, [], {"a.b.c": "x"}, {"a.b": "x"}, {"a..c": "x"}, {"a.b.c": 1}, {"a.b.c": ""}]:
        rowcall.write("rowcall.yml", {"volumes": volumes})
        assert (rowcall("validate", status=None).returncode == 0) == validator.is_valid({"volumes": volumes}), volumes


def test_the_sdk_fills_a_volume_and_loads_it(server, rowcall):
    w = server.sdk()
    (rowcall.folder / "inbox").mkdir()
    rowcall.write("home/rowcall.yml", {"volumes": {"main.default.v": "../inbox"}})
    w.volumes.create("main", "default", "v", catalog.VolumeType.MANAGED, comment="in")
    assert [(each.full_name, each.comment) for each in w.volumes.list("main", "default")] == [("main.default.v", "in")]
    w.files.upload(f"{VOLUME}/a.csv", io.BytesIO(b"k,day\n1,mon\n2,mon\n"))
    assert (rowcall.folder / "inbox/a.csv").exists()
    rowcall.sql("CREATE TABLE t (k INT, day STRING) PARTITIONED BY (day) TBLPROPERTIES (team = 'data')")
    loaded = w.statement_execution.execute_statement(COPY, "any", wait_timeout="50s")
    assert loaded.result.data_array == [["2", "2", "0"]]
    table = w.tables.get("workspace.default.t")
    assert (table.properties, [column.partition_index for column in table.columns]) == ({"team": "data"}, [None, 0])
    assert list(w.tables.list("main", "default")) == []
    w.volumes.delete("main.default.v")
    with pytest.raises(errors.NotFound):
        w.volumes.read("main.default.v")


def test_counts_and_notes_reach_their_users(rowcall):
    assert rowcall.sql("CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2)") == [
        {"num_affected_rows": 2, "num_inserted_rows": 2}
    ]
    assert "note: OPTIMIZE changes nothing" in rowcall("sql", "OPTIMIZE t").stderr
    source = "assert spark.sql('UPDATE t SET k = 0').first().num_affected_rows == 2"
    tasks = [notebook_task("python", rowcall.notebook("n.py", source)), sql_task("sql", "OPTIMIZE t")]
    assert "OPTIMIZE changes nothing in Rowcall" in rowcall.json("run", rowcall.job(tasks))["warnings"]


def test_copies_in_a_loop_load_each_file_once_through_kills_and_a_backup(rowcall, tmp_path):
    files, dice = 40, random.Random(0)
    for number in range(files):
        put(rowcall, f"{number % 20}/{number}.csv", f"k\n{number}\n")
    rowcall.sql("CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, k INT)")
    # Three iterations want each folder.
    load = sql_task("load", COPY.replace(f"'{VOLUME}'", ":folder"), {"folder": VOLUME + "/{{input.folder}}"})
    process = rowcall.start("run", rowcall.job(lookup_and_loop("SELECT id DIV 3 AS folder FROM range(60)", load, 3)))
    wait_until(lambda: "Started run" in process.stderr.readline())
    for _ in range(4):
        time.sleep(dice.uniform(0.02, 0.15))
        process.kill()
        assert rowcall.finish(process, status=None).returncode in (0, -signal.SIGKILL)
        process = rowcall.start("resume")
    rowcall("backup", tmp_path / "backup")
    rowcall.finish(process)
    rowcall("restore", tmp_path / "backup", "--home", tmp_path / "restored")
    for home in (rowcall.home, tmp_path / "restored"):
        rowcall("resume", "--home", home)
        (totals,) = rowcall.json("sql", "SELECT count(*), count(DISTINCT k), max(id) FROM t", "--home", home)
        assert list(totals.values()) == [files] * 3


def test_copy_into_adds_fields_too(rowcall):
    copy = "COPY INTO t FROM '/Volumes/a/b/c' FILEFORMAT = JSON COPY_OPTIONS ('mergeSchema' = 'true')"
    rowcall.sql("CREATE TABLE t AS SELECT named_struct('z', 1) AS s")
    rowcall.write("home/volumes/a/b/c/new.json", '{"s": {"a": "new"}}')
    rowcall.sql(copy)
    assert rowcall.column("SELECT s FROM t ORDER BY s.a") == [{"z": 1, "a": None}, {"z": None, "a": "new"}]


def test_groups_of_small_parquet_files_keep_their_order_partitions_and_own_columns(rowcall):
    rowcall("sql", "CREATE VOLUME main.default.v")
    for n in range(150):
        columns = {"n": [n, n], "late": ["x", "y"]} if n % 50 == 49 else {"n": [n, n]}
        put(rowcall, f"many/part={n // 60}/{n:03}.parquet", parquet(columns))
    files = f"read_files('{VOLUME}/many')"
    rows = rowcall.sql(f"SELECT n, part, late, _metadata.file_name AS name FROM {files}")
    assert [(row["n"], row["part"], row["name"]) for row in rows[::2]] == [
        (n, n // 60, f"{n:03}.parquet") for n in range(150)
    ]
    assert [row["n"] for row in rows if row["late"] == "y"] == [49, 99, 149]

    whole = parquet({"n": [7, 7]})
    put(rowcall, "many/part=0/007.parquet", whole[:4] + b"\xff" * 30 + whole[34:])
    assert "part=0/007.parquet" in rowcall("sql", f"SELECT sum(n) FROM {files}", status=1).stderr
    assert rowcall.sql(f"SELECT sum(n) AS n FROM {files} WHERE part >= 1") == [{"n": 2 * sum(range(60, 150))}]


def test_filters_that_parquet_takes_leave_the_rows_that_a_table_gives(rowcall):
    rowcall("sql", "CREATE VOLUME main.default.v")
    dice, rows = random.Random(1), 60_000
    start = datetime.datetime(2026, 1, 1)

    def column(make, kind=None):
        return pa.array([None if dice.random() < 0.1 else make(n) for n in range(rows)], kind)

    columns = {
        "n": column(lambda n: n, pa.int32()),
        "s": column(lambda n: f"{'aé漢'[n // 20_000]}{n % 50}"),
        "x": column(lambda n: float("nan") if n % 7000 == 5 else n / 2),
        "d": column(lambda n: decimal.Decimal(n) / 100, pa.decimal128(9, 2)),
        "day": column(lambda n: start.date() + datetime.timedelta(n // 1000)),
        "at": column(lambda n: start + datetime.timedelta(minutes=n), pa.timestamp("us", "UTC")),
    }
    put(rowcall, "a.parquet", parquet(columns, row_group_size=5000))
    tests = [
        *("n = '77'", "n >= 0", "7000 > n AND n > 6990", "n < 3000000000", "n IN (1, 59999)", "n IN (1, NULL)"),
        *("s = 'é7'", "s > 'é'", "s IN ('漢1', 'a2')", "x > 1e9", "d BETWEEN 1.5 AND 1.75", "day = '2026-01-03'"),
        "at < '2026-01-01 10:00:00'",
    ]
    files = f"parquet.`{VOLUME}/a.parquet`"
    rowcall("sql", f"CREATE TABLE t AS SELECT * FROM {files}")

    def answers(source):
        counts = (f"SELECT {i} AS i, count(*) AS c, sum(n) AS s FROM {source} WHERE {t}" for i, t in enumerate(tests))
        return rowcall.sql("SET TIME ZONE 'Asia/Tokyo'; " + " UNION ALL ".join(counts) + " ORDER BY i")

    assert answers(files) == answers("t")


def test_a_gzip_file_that_is_cut_short_gives_no_rows(rowcall):
    rowcall("sql", "CREATE VOLUME main.default.v")
    packed = gzip.compress(b"".join(b"%d\n" % n for n in range(5000)))
    for content in (packed[:-4], packed[: len(packed) // 2], b"1\n2\n"):
        put(rowcall, "a.csv.gz", content)
        assert "cut short" in rowcall("sql", f"SELECT count(*) FROM csv.`{VOLUME}/a.csv.gz`", status=1).stderr


def test_ranges_of_the_old_kind_skip_no_rows(rowcall):
    """Old writers ordered strings by signed bytes, in the footer's fields 1 and 2. New ones use 5 and 6."""
    rowcall("sql", "CREATE VOLUME main.default.v")
    content = parquet({"s": ["apple", "zebra", "élan"]}, store_schema=False)
    top, bottom = b"\x05" + "élan".encode(), b"\x05apple"
    start = content.rindex(b"\x36\x00\x28" + top + b"\x18" + bottom)
    end = content.index(b"\x00", start + 2)
    old = b"\x18\x05zebra\x18" + top
    footer_bytes = int.from_bytes(content[-8:-4], "little") + len(old) - (end - start)
    put(rowcall, "old.parquet", content[:start] + old + content[end:-8] + footer_bytes.to_bytes(4, "little") + b"PAR1")
    assert rowcall.column(f"SELECT s FROM parquet.`{VOLUME}/old.parquet` WHERE s = 'apple'") == ["apple"]
