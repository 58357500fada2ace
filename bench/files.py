"""Queries on large files, beside DuckDB's own readers."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import BUILD, Home, measure, medians, require

ROWS = """SELECT i AS id, 'shop ' || i % 1000 AS shop, i * 7 % 1009 AS quantity, i % 9973 / 100 AS price,
    DATE '2026-01-01' + CAST(i % 365 AS INT) AS day, md5(CAST(i AS VARCHAR))[:12] AS note
    FROM range({}) AS numbers(i)"""
# A file, its rows, and a query on it.
WORK = (
    ("sales.parquet", 20_000_000, "SELECT sum(quantity) AS n FROM {} WHERE id BETWEEN 7000000 AND 7001000"),
    ("sales.parquet", 20_000_000, "SELECT sum(quantity) AS n FROM {} WHERE shop = 'shop 7'"),
    ("sales.csv", 5_000_000, "SELECT sum(quantity) AS n FROM {}"),
    ("sales.json", 3_000_000, "SELECT sum(quantity) AS n FROM {}"),
)
SCANS = (
    "SELECT sum(quantity) AS n FROM {}",
    "SELECT sum(id + quantity + length(shop) + length(note) + year(day)) + count(price) AS n FROM {}",
    "SELECT max(total) AS n FROM (SELECT sum(quantity) AS total FROM {} GROUP BY shop, day)",
)
SCHEMA = "schema => 'id BIGINT, shop STRING, quantity BIGINT, price DOUBLE, day DATE, note STRING'"
# For each format, the ways to read it.
OPTIONS = {
    ".parquet": {"Rowcall": ""},
    ".csv": {"inferred": "", "with a schema": f", header => true, {SCHEMA}"},
    ".json": {"inferred": "", "with a schema": f", {SCHEMA}"},
}


def files(home: Home) -> Iterator[str]:
    home.json("sql", "CREATE VOLUME main.default.landing")
    for name, rows, query in WORK:
        file = home.folder / "home/volumes/main/default/landing" / name
        if not file.exists():
            measure([*_floor(home), f"COPY ({ROWS.format(rows)}) TO '{file}'"], home.folder)
        yield f"{query.format(name)}, {rows:,} rows in {file.stat().st_size >> 20} MiB:"
        for way, options in OPTIONS[file.suffix].items():
            ours = query.format(f"read_files('/Volumes/main/default/landing/{name}'{options})")
            yield f"  {way}: {_compared(home, ours, query.format(repr(str(file))))}"


def delta_folders(home: Home) -> Iterator[str]:
    rows = 20_000_000
    file = home.folder / "home/dbfs/sales.parquet"
    file.parent.mkdir(parents=True, exist_ok=True)
    measure([*_floor(home), f"COPY ({ROWS.format(rows)}) TO '{file}'"], home.folder)
    cost = home.time("sql", "CREATE TABLE delta.`dbfs:/sales` AS SELECT * FROM parquet.`dbfs:/sales.parquet`")
    yield f"Writing {rows:,} rows: {cost.seconds:.1f} s"
    for query in SCANS:
        theirs = query.format(repr(str(file.with_name("sales") / "*.parquet")))
        yield f"{query.format('sales')}: {_compared(home, query.format('delta.`dbfs:/sales`'), theirs)}"


def _floor(home: Home) -> list[str | Path]:
    return [BUILD / "duckdb_floor", home.folder / "floor.duckdb"]


def _compared(home: Home, ours: str, bare_query: str) -> str:
    theirs = [*_floor(home), f"SELECT CAST(n AS BIGINT) FROM ({bare_query})"]
    require(home.json("sql", ours) == [{"n": int(subprocess.check_output(theirs))}], "DuckDB disagrees")
    cost, bare = medians(partial(home.time, "sql", ours), partial(measure, theirs, home.folder))
    return f"{cost.seconds:.3f} s, {cost.seconds / bare.seconds:.2f} times DuckDB's {bare.seconds:.3f} s"
