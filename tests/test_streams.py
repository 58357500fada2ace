"""Streams, against what Spark and Delta Lake gave for the same programs."""

import json
from pathlib import Path

import pytest
from notebooks import allow_caught_refusals, run
from streams.programs import PROGRAMS

RECORDED = json.loads((Path(__file__).parent / "streams/recorded.json").read_text())


@pytest.mark.parametrize("mode", ["", "all"])
def test_streams_give_what_spark_gave(rowcall, mode):
    assert list(RECORDED) == list(PROGRAMS), "record the programs again"
    rowcall.env["ROWCALL_DISABLE"] = mode
    source = f"""import json, pathlib, sys, traceback
sys.path.append({str(Path(__file__).parent)!r})
from streams import helping, programs
found = {{}}
for name, program in programs.PROGRAMS.items():
    spark.sql(f"CREATE SCHEMA {{name}}")
    spark.sql(f"USE {{name}}")
    try:
        found[name] = helping.observations(program, spark, {str(rowcall.folder)!r} + "/" + name)
    except Exception:
        found[name] = [traceback.format_exc()]
pathlib.Path("found.json").write_text(json.dumps(found))"""
    allow_caught_refusals(rowcall)
    run(rowcall, source)
    found = json.loads((rowcall.folder / "found.json").read_text())
    differences = [
        f"{name}, step {step}\n  Rowcall: {ours}\n  Spark:   {theirs}"
        for name, recorded in RECORDED.items()
        for step, (ours, theirs) in enumerate(zip([*found[name], None], [*recorded, None], strict=False))
        if ours != theirs
    ]
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)
