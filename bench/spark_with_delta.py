"""Local Spark with Delta Lake, in a process that stays up. Its start is not timed."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


class Spark:
    def __init__(self, folder: Path, concurrency: int) -> None:
        environment: list[str | Path] = [PROJECT / "dev", "environment", PROJECT / "tests/differential/delta.yml"]
        python = Path(subprocess.check_output(environment, text=True).strip()) / "bin/python"
        self._concurrency = concurrency
        self.process = subprocess.Popen(
            [python, Path(__file__).with_name("spark_delta_peer.py")],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name != "SPARK_HOME"},
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def seconds(self, code: str, names: list[str], variables: Mapping[str, object]) -> float:
        """The code runs once for each `name`."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps([code, variables, names, self._concurrency]), file=self.process.stdin, flush=True)
        return float(next(line for line in self.process.stdout if line.startswith("took ")).split()[1])
