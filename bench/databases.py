"""Copying from PostgreSQL, beside local Spark with Delta Lake and beside PostgreSQL's own COPY."""

import json
import os
from collections.abc import Iterator
from functools import partial

from bench.measure import Home, measure, medians, require
from bench.spark_with_delta import Spark
from tools import database_servers
from tools.database_servers import Database

ROWS, TABLES, CONCURRENCY = 10_000_000, 200, 4
ORDERS = """SELECT n::bigint AS id, n % 1000 AS shop, (n % 9973 / 100.0)::numeric(10,2) AS total,
    timestamp '2026-01-01' + n * interval '1 second' AS placed, 'order ' || n AS note FROM generate_series({}, {}) n"""
# Both engines run these.
WHOLE = 'spark.read.format("jdbc").options(**login, dbtable=name).load().write.mode("overwrite").saveAsTable(name)'
INCREMENT = """mark = spark.sql(f"SELECT max(id) FROM {name}").first()[0]
source = spark.read.format("jdbc").options(**login, dbtable=name).load()
source.where(f"id > {mark}").write.mode("append").saveAsTable(name)"""


def _login(database: Database) -> dict[str, object]:
    return {**database.login, "driver": "org.postgresql.Driver", "sslmode": "disable", "fetchsize": 10_000}


def _job(home: Home, database: Database, code: str, names: list[str]) -> str:
    start = f'# Databricks notebook source\nlogin, name = {_login(database)!r}, dbutils.widgets.get("name")\n'
    (home.folder / "copy.py").write_text(start + code)
    task = {"task_key": "copy", "notebook_task": {"notebook_path": "copy.py", "base_parameters": {"name": "{{input}}"}}}
    loop = {"inputs": json.dumps(names), "concurrency": CONCURRENCY, "task": task}
    (home.folder / "job.json").write_text(json.dumps({"tasks": [{"task_key": "loop", "for_each_task": loop}]}))
    return "job.json"


def _one_large(home: Home, database: Database, spark: Spark) -> Iterator[str]:
    database.run(f"CREATE TABLE orders AS {ORDERS.format(1, ROWS)}; VACUUM FREEZE orders")
    copy = [
        "env",
        "PGSSLMODE=disable",
        *database.client,
        "-o",
        os.devnull,
        "-c",
        "COPY orders TO STDOUT (FORMAT binary)",
    ]
    job = _job(home, database, WHOLE, ["orders"])
    ours, floor = medians(partial(home.time, "run", job), partial(measure, copy, home.folder), rounds=3)
    require(home.json("sql", "SELECT count(*) AS n FROM orders") == [{"n": ROWS}], "rows are missing")
    parts: dict[str, object] = {
        "partitionColumn": "id",
        "lowerBound": 0,
        "upperBound": ROWS,
        "numPartitions": os.cpu_count(),
    }
    theirs = min(spark.seconds(WHOLE, ["orders"], {"login": _login(database) | more}) for more in ({}, parts))
    yield f"{ROWS:,} rows into a table: {ours.seconds:.1f} s, {ours.peak_mib:.0f} MiB"
    yield f"  COPY TO STDOUT: {floor.seconds:.1f} s; Rowcall takes {ours.seconds / floor.seconds:.2f} times that"
    yield f"  Spark: {theirs:.1f} s; Rowcall is {theirs / ours.seconds:.1f} times as fast"


def _many_small(home: Home, database: Database, spark: Spark) -> Iterator[str]:
    names = [f"t{n}" for n in range(TABLES)]
    database.run("".join(f"CREATE TABLE {name} AS {ORDERS.format(1, 1000)};" for name in names))
    home.time("run", _job(home, database, WHOLE, names))
    login = {"login": _login(database)}
    spark.seconds(WHOLE, names, login)
    database.run("".join(f"INSERT INTO {name} {ORDERS.format(1001, 1100)};" for name in names))
    ours, theirs = (
        home.time("run", _job(home, database, INCREMENT, names)).seconds,
        spark.seconds(INCREMENT, names, login),
    )
    require(home.json("sql", f"SELECT count(*) AS n FROM {names[-1]}") == [{"n": 1100}], "rows are missing")
    yield f"{TABLES} tables by increment: {ours:.1f} s"
    yield f"  Spark: {theirs:.1f} s; Rowcall is {theirs / ours:.1f} times as fast"


def databases(home: Home) -> Iterator[str]:
    with database_servers.postgresql() as database:
        spark = Spark(home.folder, CONCURRENCY)
        with spark.process:
            spark.seconds("spark.range(1).count()", ["start"], {})
            yield from _one_large(home, database, spark)
            yield from _many_small(home, database, spark)
