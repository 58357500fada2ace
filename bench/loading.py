"""Loops that load data, beside a plain Python loop over the same DuckDB that keeps no history."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import peers
from bench.measure import Cost, Home, beside, medians, require

ROWS, SLICE, CONCURRENCY = 2000, 20, 8

# All of these are in both dialects. Half of the rows that a MERGE brings are there already.
SET_UP = (
    f"""CREATE OR REPLACE TABLE sales AS
        SELECT i AS id, concat('m', CAST(floor(i / {SLICE}) AS INT)) AS market, CAST(i % 97 AS DOUBLE) AS amount
        FROM range({ROWS * SLICE}) AS numbers(i)""",
    f"""CREATE OR REPLACE TABLE control AS
        SELECT i AS id, concat('m', i) AS market, TIMESTAMP '2026-01-01' AS watermark
        FROM range({ROWS}) AS numbers(i)""",
    "CREATE OR REPLACE TABLE appended AS SELECT * FROM sales WHERE false",
    "CREATE OR REPLACE TABLE merged AS SELECT id, market, amount - 1 AS amount FROM sales WHERE id % 2 = 0",
)
WRONG_ROWS = (
    """SELECT count(*) AS n FROM ((TABLE sales EXCEPT ALL TABLE {0}) UNION ALL (TABLE {0} EXCEPT ALL TABLE sales))"""
)
# Each body's statements, and a query that gives 0 if its work was done.
BODIES = {
    "appends its slice": (
        ["INSERT INTO appended SELECT * FROM sales WHERE market = :market"],
        WRONG_ROWS.format("appended"),
    ),
    "merges its slice and updates its watermark": (
        [
            """MERGE INTO merged USING (SELECT * FROM sales WHERE market = :market) AS s ON merged.id = s.id
            WHEN MATCHED THEN UPDATE SET amount = s.amount
            WHEN NOT MATCHED THEN INSERT (id, market, amount) VALUES (s.id, s.market, s.amount)""",
            "UPDATE control SET watermark = current_timestamp WHERE market = :market",
        ],
        f"SELECT ({WRONG_ROWS.format('merged')}) + count(*) AS n FROM control WHERE watermark = TIMESTAMP '2026-01-01'",
    ),
    "aggregates its slice": (
        ["SELECT count(*) AS sales, sum(amount) AS total FROM sales WHERE market = :market"],
        "SELECT 0 AS n",
    ),
}


def loading(home: Home) -> Iterator[str]:
    for name, (statements, check) in BODIES.items():
        ours, peer = (ROWS / cost.seconds for cost in _costs(home, statements, check))
        yield f"{ROWS:,} rows, each of which {name}: {ours:,.0f} a second"
        yield beside(ours, "the Python loop", peer)


def _costs(home: Home, statements: list[str], check: str) -> list[Cost]:
    def ours() -> Cost:
        home.json("sql", ";".join(SET_UP))
        cost = home.loop(ROWS, ";".join(statements))("--concurrency", CONCURRENCY)
        require(home.json("sql", check) == [{"n": 0}], "Rowcall's tables hold other rows")
        return cost

    def peer() -> Cost:
        work = {"set_up": SET_UP, "body": [each.replace(":market", "$1") for each in statements], "check": check}
        command = [peers.programs() / "python", Path(__file__).with_name("python_loop.py"), home.folder / "peer.duckdb"]
        seconds, wrong_rows = json.loads(subprocess.check_output(command, input=json.dumps(work), text=True))
        require(wrong_rows == 0, "the Python loop's tables hold other rows")
        return Cost(seconds, 0)

    return medians(ours, peer, rounds=3)
