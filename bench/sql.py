"""What Databricks' rules cost over DuckDB's own SQL, and what translating costs."""

import statistics
import subprocess
from collections.abc import Iterator
from functools import partial

from bench import peers
from bench.measure import BUILD, Home, measure, medians, require
from bench.sql_workload import QUERIES, tables

ROWS = 10_000_000


def queries(home: Home) -> Iterator[str]:
    floor = [BUILD / "duckdb_floor", home.folder / "floor.duckdb"]
    for table in tables(ROWS):
        home.json("sql", table.databricks)
        measure([*floor, table.duckdb], home.folder)
    answers, seconds = {}, {}
    for name, query in QUERIES.items():
        answers[name] = home.json("sql", query.databricks)[0]["n"]
        require(int(subprocess.check_output([*floor, query.duckdb])) == answers[name], f"DuckDB disagrees on {name}")
        trials = partial(home.time, "sql", query.databricks), partial(measure, [*floor, query.duckdb], home.folder)
        seconds[name] = [cost.seconds for cost in medians(*trials, rounds=3)]
    # Last, so that the JVM's background work disturbs neither of the others.
    for name, (answer, spark_seconds) in peers.spark_queries(home.folder, ROWS).items():
        require(answer == answers[name], f"Spark disagrees on {name}")
        seconds[name].append(spark_seconds)
    seconds["geometric mean"] = [statistics.geometric_mean(column) for column in zip(*seconds.values(), strict=True)]
    yield f"Queries over {ROWS:,} rows:"
    for name, (ours, duckdb, in_spark) in seconds.items():
        yield f"  {name}: {ours:.3f} s, {ours / duckdb:.2f} times DuckDB's {duckdb:.3f} s; Spark {in_spark:.2f} s"


def translation(home: Home) -> Iterator[str]:
    home.json("sql", "CREATE TABLE t (id BIGINT, market STRING, price DECIMAL(10, 2), day DATE)")
    for rows in (1000, 10_000, 100_000):
        values = ",\n".join(f"({n}, 'market {n}', {n}.25, DATE '2026-01-{n % 28 + 1:02}')" for n in range(rows))
        (home.folder / "insert.sql").write_text(f"INSERT INTO t VALUES {values}")
        [cost] = medians(partial(home.time, "sql", "-f", "insert.sql"), rounds=3)
        yield f"INSERT of {rows:,} rows of text: {cost.seconds:.3f} s, {cost.peak_mib:.0f} MiB"
