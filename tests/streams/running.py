"""Runs notebooks that have the helpers of the stream programs, and a volume at V."""

from pathlib import Path

import notebooks

VOLUME = "/Volumes/main/default/v"
PRELUDE = f"""import os, shutil, sys, time
sys.path.append({str(Path(__file__).parent.parent)!r})
from streams.helping import *
V = {VOLUME!r}
def loader(kind="json", path="in", schema=None, **options):
    options = {{name if name in ("header", "rowTag", "rescuedDataColumn", "headerRows", "pathGlobFilter") else
               "cloudFiles." + name.replace("_", "."): value for name, value in options.items()}}
    reader = spark.readStream.format("cloudFiles").option("cloudFiles.format", kind)
    reader = reader.option("cloudFiles.schemaLocation", f"{{V}}/mark").options(**options)
    return (reader.schema(schema) if schema else reader).load(f"{{V}}/{{path}}")
def load(frame, table="t", mark="mark"):
    return finish(frame.writeStream.option("mergeSchema", True), f"{{V}}/{{mark}}", table)
def message(work):
    try:
        work()
    except Exception as error:
        return str(error)
    raise AssertionError("it did not fail")
def same(found, wanted):
    assert found == wanted, f"{{found}} is not {{wanted}}"
"""


def run(rowcall, *cells, **options):
    return notebooks.run(rowcall, PRELUDE, *cells, **options)


def volume_of(rowcall):
    rowcall.sql("CREATE VOLUME IF NOT EXISTS main.default.v")
    return rowcall.home / "volumes/main/default/v"
