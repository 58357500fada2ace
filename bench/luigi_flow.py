"""The fan-out in Luigi: a forked task and a result file for each line of rows.jsonl, two at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi


class Row(luigi.Task):  # type: ignore[misc]
    line = luigi.Parameter()

    def output(self) -> Any:
        return luigi.LocalTarget(f"out/{json.loads(self.line)['id']}")

    def run(self) -> None:
        with self.output().open("w") as result:
            result.write(self.line)


class EveryRow(luigi.WrapperTask):  # type: ignore[misc]
    def requires(self) -> Iterator[Row]:
        return (Row(line) for line in Path("rows.jsonl").read_text().splitlines())


if __name__ == "__main__":
    raise SystemExit(not luigi.build([EveryRow()], workers=2, local_scheduler=True, log_level="ERROR"))
