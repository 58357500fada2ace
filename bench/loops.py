"""What a loop costs, and what it costs to go back to one."""

import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing

from bench import peers
from bench.measure import Cost, Home, medians, require

ECHO = "SELECT :id AS id, :market AS market"


def _loop(home: Home, rows: int, body: str, peer: peers.Trial | None = None, is_notebook: bool = False) -> str:
    home.control_table(rows)
    job = home.loop_job(body, is_notebook)
    ours, *theirs = medians(lambda: home.time("run", job), *([peer] if peer else []))
    require(home.succeeded_in_last_run() == rows, "Rowcall lost rows")
    line = f"{ours.seconds:.3f} s, {rows / ours.seconds:,.0f} a second, {ours.peak_mib:.0f} MiB"
    return line + "".join(f"; peer {cost.seconds:.3f} s, {cost.seconds / ours.seconds:.1f} times" for cost in theirs)


def small(home: Home) -> Iterator[str]:
    yield "3 queries, beside Luigi: " + _loop(home, 3, ECHO, peers.luigi(home.folder, 3))
    notebook = f"display(spark.sql({ECHO!r}, args=dbutils.widgets.getAll()))"
    yield "3 notebooks that use spark: " + _loop(home, 3, notebook, is_notebook=True)


def thousand(home: Home) -> Iterator[str]:
    yield "1,000 queries, beside GNU parallel: " + _loop(home, 1000, ECHO, peers.gnu_parallel(home.folder, 1000))
    home.json("sql", "CREATE TABLE sink (id STRING, market STRING)")
    yield "1,000 inserts: " + _loop(home, 1000, "INSERT INTO sink VALUES (:id, :market)")
    notebook = "dbutils.notebook.exit(dbutils.widgets.get('market'))"
    yield "1,000 notebooks, beside Luigi: " + _loop(home, 1000, notebook, peers.luigi(home.folder, 1000), True)


def _kill_at_last_row(home: Home, job: str, rows: int) -> None:
    def succeeded() -> int:
        with closing(sqlite3.connect(home.folder / "home" / "runs.sqlite")) as store:
            return int(store.execute("SELECT max(succeeded) FROM tasks WHERE state < 3").fetchone()[0] or 0)

    with subprocess.Popen(home.command("run", job), cwd=home.folder, stderr=subprocess.DEVNULL) as process:
        while succeeded() < rows - 1:
            require(process.poll() is None, "the run ended before it was killed")
            time.sleep(0.2)
        process.kill()


def recovery(home: Home) -> Iterator[str]:
    rows = 100_000
    home.control_table(rows)
    whole = home.time("run", home.loop_job(ECHO))
    require(home.succeeded_in_last_run() == rows, "Rowcall lost rows")
    yield f"100,000 queries: {whole.seconds:.1f} s, {rows / whole.seconds:,.0f} a second, {whole.peak_mib:.0f} MiB"

    def share(what: str, cost: Cost) -> str:
        return f"  {what}: {cost.seconds:.3f} s, 1/{whole.seconds / cost.seconds:.0f} of the run"

    yield share("repair --iteration", *medians(lambda: home.time("repair", 1, "--iteration", 70_000)))
    yield share("repair --where", *medians(lambda: home.time("repair", 1, "--where", "market=m70000")))

    # The last row reads a view, which first fails, then never ends, and then is quick.
    def define_last(expression: str, size: int = 1) -> None:
        home.json("sql", f"CREATE OR REPLACE VIEW last AS SELECT max({expression}) AS n FROM range({size})")

    job = home.loop_job(f"SELECT count(n) FROM IDENTIFIER(if(:id = {rows - 1}, 'last', 'other'))")
    home.json("sql", "CREATE VIEW other AS SELECT 1 AS n")
    define_last("id DIV id")
    home.time("run", job, status=1)
    define_last("id")
    yield share("repair of the one failure", home.time("repair", 2))
    define_last("id % 7", 10**15)
    _kill_at_last_row(home, job, rows)
    define_last("id")
    yield share("resume with one row left", home.time("resume"))
    require(home.succeeded_in_last_run() == rows, "the resumed run lost rows")
