"""Checks the recorded streams against real Spark and Delta Lake. Run it with `./dev test differential -k streams`.

It takes a seeded sample. ROWCALL_TEST_SCENARIOS sets its size, or is `all`. With ROWCALL_TEST_RECORD set, it records
those that recorded.json lacks instead.
"""

import json
import os
import random
from pathlib import Path

from delta_oracle import Delta, running
from streams.programs import PROGRAMS

RECORDED = Path(__file__).parent.parent / "streams/recorded.json"
SAMPLE = os.environ.get("ROWCALL_TEST_SCENARIOS", "4")


def observed(address, name, folder):
    with Delta(address) as delta:
        answer = delta.python(f"""import importlib
from streams import helping, programs
helping.observations(importlib.reload(programs).{name}, spark, {str(folder)!r})""")
    assert answer.error is None, f"{name}\n{answer.message}"
    return answer.value


def write(recorded):
    def lines(values):
        return ",\n".join(f"  {json.dumps(value)}" for value in values)

    RECORDED.write_text("{\n" + ",\n".join(f'"{name}": [\n{lines(values)}\n]' for name, values in recorded) + "\n}\n")


def test_spark_gives_what_the_streams_record(tmp_path):
    recorded = json.loads(RECORDED.read_text())
    with running() as address:
        if os.environ.get("ROWCALL_TEST_RECORD"):
            for name in (each for each in PROGRAMS if each not in recorded):
                recorded[name] = observed(address, name, tmp_path / name)
                write((each, recorded[each]) for each in PROGRAMS if each in recorded)
            assert recorded.keys() >= PROGRAMS.keys()
            return
        dice = random.Random(int(os.environ.get("ROWCALL_TEST_SEED", 0)))
        names = list(recorded) if SAMPLE == "all" else dice.sample(list(recorded), min(int(SAMPLE), len(recorded)))
        assert {name: observed(address, name, tmp_path / name) for name in names} == {
            name: recorded[name] for name in names
        }
