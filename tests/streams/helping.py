"""What the programs of streams share. It runs inside Rowcall's notebooks, and beside real Spark."""

import itertools
import json
import os
import re
from pathlib import Path

_seconds = itertools.count(1_700_000_000)


def put(path, *lines):
    """Each file is a second newer than the one before it, so that their order is certain."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
    os.utime(path, (moment := next(_seconds), moment))


def rows(frame):
    return sorted(([*row] for row in frame.collect()), key=repr)


def columns(frame):
    return frame.schema.simpleString().removeprefix("struct<").removesuffix(">")


def finish(writer, mark, table=None, path=None, **trigger):
    """Gives each batch's id and input rows."""
    writer = writer.option("checkpointLocation", mark).trigger(**trigger or {"availableNow": True})
    query = writer.toTable(table) if table else writer.start(path)
    query.awaitTermination()
    return [[each["batchId"], each["numInputRows"]] for each in query.recentProgress]


def batches(frame, mark, mode="append", **trigger):
    seen = []
    writer = frame.writeStream.outputMode(mode).foreachBatch(lambda batch, number: seen.append([number, rows(batch)]))
    finish(writer, mark, **trigger)
    return seen


def failure(work):
    """The kind of exception, and the class of the innermost error that its text names."""
    try:
        work()
    except Exception as error:
        classes = re.findall(r"\[([A-Z][A-Z_]{5,})[A-Z_.]*\]", str(error).partition("\n")[0])
        return [type(error).__name__, classes[-1] if classes else None]
    return "no failure"


def kind_of_failure(work):
    """For the errors to which Spark gives no class."""
    return failure(work)[0]


def observations(program, spark, folder):
    Path(folder).mkdir()
    return json.loads(json.dumps(list(program(spark, folder)), default=str))
