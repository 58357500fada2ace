"""What Databricks' rules cost over DuckDB's own SQL, and what translating costs."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pyspark.sql import SparkSession

from bench import peers
from bench.measure import BUILD, Cost, Home, measure, medians, require
from bench.sql_workload import QUERIES, tables

ROWS = 10_000_000


@contextmanager
def _local_spark(home: Home) -> Iterator[SparkSession]:
    os.environ |= {"JAVA_HOME": str(peers.JAVA_HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
    settings: dict[str, Any] = {
        "spark.driver.memory": "4g",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": os.cpu_count(),
        "spark.sql.warehouse.dir": str(home.folder / "spark"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    try:
        yield spark
    finally:
        spark.stop()


def _time_in_spark(spark: SparkSession, query: str, answer: int) -> Cost:
    start = time.perf_counter()
    require(spark.sql(query).collect()[0][0] == answer, f"Spark disagrees on {query}")
    return Cost(time.perf_counter() - start, 0)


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
    with _local_spark(home) as spark:
        for table in tables(ROWS):
            spark.sql(table.databricks)
        for name, query in QUERIES.items():
            [cost] = medians(partial(_time_in_spark, spark, query.databricks, answers[name]), rounds=1)
            seconds[name].append(cost.seconds)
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
