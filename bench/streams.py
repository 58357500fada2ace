"""Streams that load what is new: beside a notebook that does nothing, a listing, and local Spark's file source."""

import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import Cost, Home, measure, medians, require
from bench.spark_with_delta import Spark

ROWS, FILES_EACH, LOADED, NEW = 200, 3, 100_000, 10
QUIET_SECONDS = 3  # A stream would wait this long for a new file to stay as it is.
# Both engines run this.
FILE_SOURCE = """rows = spark.readStream.schema("id INT, note STRING").json(f"{folder}/in/{name}")
writer = rows.writeStream.option("checkpointLocation", f"{folder}/{engine}/{name}").trigger(availableNow=True)
writer.toTable(name).awaitTermination()"""
AUTO_LOADER = """reader = spark.readStream.format("cloudFiles").option("cloudFiles.format", "json")
rows = reader.option("cloudFiles.schemaLocation", f"{folder}/loader/{name}").load(f"{folder}/in/{name}")
writer = rows.writeStream.option("checkpointLocation", f"{folder}/loader/{name}").trigger(availableNow=True)
writer.toTable(f"loaded_{name}").awaitTermination()"""


def _add_files(folder: Path, first: int, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        (folder / f"{number:06}.json").write_text(json.dumps({"id": number, "note": "a small file"}) + "\n")


def _body(home: Home, code: str, name: str = 'dbutils.widgets.get("market")') -> str:
    return f'folder, engine, name = {str(home.folder)!r}, "rowcall", {name}\n{code}'


def _count(home: Home, table: str) -> int:
    return int(home.json("sql", f"SELECT count(*) AS n FROM {table}")[0]["n"])


def _many_small(home: Home) -> Iterator[str]:
    names = [f"m{number}" for number in range(ROWS)]
    for name in [*names, "warm"]:
        _add_files(home.folder / "in" / name, 0, FILES_EACH)
    time.sleep(QUIET_SECONDS)
    home.control_table(ROWS)
    ours = home.loop(ROWS, _body(home, FILE_SOURCE), is_notebook=True)().seconds
    require(_count(home, names[-1]) == FILES_EACH, "rows are missing")
    spark = Spark(home.folder, concurrency=2)
    with spark.process:
        variables = {"folder": str(home.folder), "engine": "spark"}
        spark.seconds(FILE_SOURCE, ["warm"], variables)
        theirs = spark.seconds(FILE_SOURCE, names, variables)
    yield f"{ROWS} streams of {FILES_EACH} files: {ours:.1f} s"
    yield f"  Spark: {theirs:.1f} s; Rowcall is {theirs / ours:.1f} times as fast"


def _nothing_new(home: Home) -> Iterator[str]:
    idle = home.loop(ROWS, _body(home, AUTO_LOADER), is_notebook=True)
    ours, floor = medians(idle, home.loop(ROWS, 'spark.sql("SELECT 1").collect()', is_notebook=True), rounds=3)
    require(_count(home, "loaded_m0") == FILES_EACH, "rows are doubled")
    yield f"{ROWS} streams with nothing new: {ours.seconds:.2f} s"
    yield f"  SELECT 1: {floor.seconds:.2f} s; the streams take {ours.seconds / floor.seconds:.2f} times that"


def _few_among_many(home: Home) -> Iterator[str]:
    """Each is timed inside a notebook, since Python's start would hide the difference."""
    folder = home.folder / "in/large"
    _add_files(folder, 0, LOADED)
    home.control_table(1)
    timed = "import time\nstart = time.monotonic()\n{}\ndbutils.notebook.exit(time.monotonic() - start)"

    def inside(code: str) -> Cost:
        job = home.loop_job(_body(home, timed.format(code), '"large"'), is_notebook=True)
        run = home.json("run", home.folder / job)
        return Cost(float(home.json_lines("iterations", run["run_id"], "loop")[0]["output"]["result"]), 0)

    def load_new() -> Cost:
        _add_files(folder, _count(home, "loaded_large"), NEW)
        time.sleep(QUIET_SECONDS)
        return inside(AUTO_LOADER)

    inside(AUTO_LOADER)
    listing = 'import os\nsizes = [each.stat().st_size for each in os.scandir(f"{folder}/in/{name}")]'
    find = partial(measure, ["find", folder, "-type", "f", "-fprintf", "/dev/null", "%p %s %T@"], home.folder)
    ours, python, bare = medians(load_new, partial(inside, listing), find)
    require(_count(home, "loaded_large") == LOADED + 6 * NEW, "rows are missing")
    yield f"Loading {NEW} new files among {LOADED:,}: {ours.seconds:.2f} s"
    for name, cost in ("os.scandir with stat", python), ("find", bare):
        yield f"  {name}: {cost.seconds:.2f} s; Rowcall takes {ours.seconds / cost.seconds:.2f} times that"


def streams(home: Home) -> Iterator[str]:
    yield from _many_small(home)
    yield from _nothing_new(home)
    yield from _few_among_many(home)
