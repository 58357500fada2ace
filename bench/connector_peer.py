"""Times Databricks' Python connector beside DuckDB's own client."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import duckdb
import requests
from databricks.sql import connect

ROWS = 1_000_000
SALES = f"""CREATE TABLE sales AS SELECT id, concat('market ', id % 1000) AS market, id / 7 AS share,
    CAST(id % 10000 / 100 AS DECIMAL(10, 2)) AS amount, DATE '2020-01-01' + CAST(id % 1000 AS INT) AS day
    FROM range({ROWS}) t(id)"""


def median_seconds(rounds: int, *trials: Callable[[], object]) -> list[float]:
    def seconds(trial: Callable[[], object]) -> float:
        start = time.perf_counter()
        if not trial():
            raise SystemExit("a trial gave the wrong rows")
        return time.perf_counter() - start

    times = [[seconds(trial) for trial in trials] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def main(port: str, token: str, certificate: str, folder: str) -> None:
    options = {"_port": int(port), "_tls_trusted_ca_file": certificate, "enable_telemetry": False}
    ours = connect("localhost", "/sql/1.0/warehouses/default", token, **options).cursor()
    theirs = duckdb.connect(f"{folder}/peer.duckdb")
    for cursor in (ours, theirs):
        cursor.execute(SALES)
    web = requests.Session()
    web.trust_env, web.verify = False, certificate
    times = median_seconds(
        9,
        lambda: ours.execute("SELECT * FROM sales").fetchall_arrow().num_rows == ROWS,
        lambda: theirs.execute("SELECT * FROM sales").to_arrow_table().num_rows == ROWS,
    ) + median_seconds(
        301,
        lambda: ours.execute("SELECT 1").fetchall()[0][0] == 1,
        lambda: web.get(f"https://localhost:{port}/api/rowcall/1/health").ok,
    )
    print(json.dumps(times), flush=True)
    for rows in (ROWS, 20 * ROWS):
        sys.stdin.readline()
        ours.execute(f"SELECT id, concat('row ', id) FROM range({rows})")
        print(sum(iter(lambda: ours.fetchmany_arrow(100_000).num_rows, 0)), flush=True)


main(*sys.argv[1:])
