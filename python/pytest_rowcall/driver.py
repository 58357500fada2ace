"""Drives the `rowcall` command in one home."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_rowcall import literals
from pytest_rowcall.results import Attempt, Iteration, Row, Run, attempt_fields

Values = Mapping[str, object]


class RowcallError(Exception):
    """A command or a run failed. The text is what Rowcall said."""


def _flags(flag: str, values: Values | None) -> list[str]:
    return [f"{flag}={name}={_as_parameter(value)}" for name, value in (values or {}).items()]


def _as_parameter(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool | list | dict) else str(value)


def _select(rows: Sequence[Values]) -> tuple[str, str]:
    """The rows' columns in parentheses, and their VALUES. A key that a row lacks is NULL."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    values = (", ".join(literals.literal(row.get(name)) for name in names) for row in rows)
    return f"({', '.join(map(literals.name, names))})", "VALUES " + ",\n".join(f"({each})" for each in values)


class Rowcall:
    def __init__(self, command: Path, home: Path, folder: Path, python: str | None = None) -> None:
        self.home = home
        self.folder = folder  # Where commands run, and so where job keys and relative paths are found.
        self._command = command
        self._python = python

    def command(self, *arguments: str | Path, input: str = "") -> str:
        """Runs any command in this home, and gives what it printed."""
        __tracebackhide__ = True
        done = self._call(*arguments, input=input)
        if done.returncode != 0:
            raise RowcallError(done.stderr.strip())
        return done.stdout

    def sql(self, text: str, parameters: Values | None = None) -> list[Row]:
        """Runs statements, and gives the last query's rows."""
        __tracebackhide__ = True
        return list(json.loads(self.command("sql", "--json", "-f", "-", *_flags("--param", parameters), input=text)))

    def sql_file(self, file: str | Path, parameters: Values | None = None) -> list[Row]:
        __tracebackhide__ = True
        return list(json.loads(self.command("sql", "--json", "-f", file, *_flags("--param", parameters))))

    def create_table(self, table: str, rows: Sequence[Values] = (), columns: str | None = None) -> None:
        """Makes or replaces a table, with its catalog and schema. Without `columns`, the values give the types."""
        __tracebackhide__ = True
        if not rows and not columns:
            raise ValueError(f"the table {table} needs rows, or columns such as 'id INT, name STRING'")
        parts = table.split(".")
        statements = [f"CREATE CATALOG IF NOT EXISTS {parts[0]}"] if len(parts) == 3 else []
        statements += [f"CREATE SCHEMA IF NOT EXISTS {'.'.join(parts[:-1])}"] if len(parts) > 1 else []
        names, values = _select(rows)
        if columns:
            statements += [f"CREATE OR REPLACE TABLE {table} ({columns})"]
            statements += [f"INSERT INTO {table} {names} {values}"] if rows else []
        else:
            statements += [f"CREATE OR REPLACE TABLE {table} AS SELECT * FROM {values} AS given{names}"]
        self.sql(";\n".join(statements))

    def insert(self, table: str, rows: Sequence[Values]) -> None:
        __tracebackhide__ = True
        if rows:
            self.sql(f"INSERT INTO {table} {' '.join(_select(rows))}")

    def rows(self, table: str) -> list[Row]:
        """The whole table, sorted by its columns from the first on."""
        __tracebackhide__ = True
        return self.sql(f"SELECT * FROM {table} ORDER BY ALL")

    def put_secret(self, scope: str, key: str, value: str) -> None:
        __tracebackhide__ = True
        self.command("secrets", "put", scope, key, input=value + "\n")

    def stand_in(self, database: str, **settings: object) -> None:
        """Sends a host or a connection to a `catalog` or another `address`, as `databases` in rowcall.yml does."""
        file = self.home / "rowcall.yml"
        known = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}  # JSON is YAML too.
        known.setdefault("databases", {})[database] = settings
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(json.dumps(known), encoding="utf-8")

    def volume(self, name: str) -> Path:
        """The folder in the home of the volume catalog.schema.volume, which this makes."""
        folder = self.home.joinpath("volumes", *name.lower().split("."))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def run(
        self,
        job: str,
        parameters: Values | None = None,
        *,
        only: Sequence[str] = (),
        target: str | None = None,
        variables: Values | None = None,
        warehouse: str = "embedded",
        flags: Sequence[str] = (),
        check: bool = True,
    ) -> Run:
        """Runs a job to its end. With `check`, a run that fails raises RowcallError with its errors."""
        __tracebackhide__ = True
        chosen = {
            "--target": target,
            "--warehouse": warehouse,
            "--python": self._python,
            "--only": only if isinstance(only, str) else ",".join(only),
        }
        given = [f"{flag}={value}" for flag, value in chosen.items() if value]
        done = self._call(
            "run", job, "--json", *given, *_flags("--param", parameters), *_flags("--var", variables), *flags
        )
        if not done.stdout:
            raise RowcallError(done.stderr.strip())
        printed = json.loads(done.stdout)
        tasks = {task["task_key"]: task["state"].get("result_state", "") for task in printed["tasks"]}
        state = printed["state"]
        run = Run(printed["run_id"], state["result_state"], state["state_message"], tasks, printed["warnings"], printed)
        if check and done.returncode != 0:
            raise RowcallError(self.command("runs", "show", str(run.id)))
        return run

    def run_iteration(
        self, job: str, loop: str, row: Any, parameters: Values | None = None, **options: Any
    ) -> Iteration:
        """Runs a loop's task once, for this row, and no other task. The options are those of `run`."""
        __tracebackhide__ = True
        flags = [*options.pop("flags", ()), "--inputs=" + json.dumps([row], default=str)]
        run = self.run(job, parameters, only=[loop], flags=flags, **options)
        if iterations := self.iterations(run, loop):
            return iterations[0]
        raise RowcallError(self.command("runs", "show", str(run.id)))

    def iterations(self, run: Run, loop: str) -> list[Iteration]:
        __tracebackhide__ = True
        lines = filter(None, self.command("iterations", str(run.id), loop, "--json").split("\n"))
        return [
            Iteration(**attempt_fields(each), index=each["index"], input=each["input"], attempts=each["attempts"])
            for each in map(json.loads, lines)
        ]

    def output(self, run: Run, task: str) -> Attempt:
        """Of a task that is not a loop."""
        __tracebackhide__ = True
        return Attempt(**attempt_fields(json.loads(self.command("logs", str(run.id), task, "--json"))))

    def _call(self, *arguments: str | Path, input: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [self._command, *arguments],
            cwd=self.folder,
            env=os.environ | {"ROWCALL_HOME": str(self.home)},
            input=input,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
