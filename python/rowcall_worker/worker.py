"""One attempt's process: it reports on each step and is given the next."""

import atexit
import contextlib
import functools
import gc
import importlib
import io
import os
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rowcall_worker import cells, debugging, failures, kept_modules, link, magics, places, refusals, runtime, sdk, spark
from rowcall_worker.notebooks import NotebookExit
from rowcall_worker.replay import begin as begin_replay
from rowcall_worker.spark import remembered

_STREAMS = "rowcall_worker.spark.streaming.commands"  # It is loaded with PySpark.


def run(descriptor: int) -> None:
    link.connect(descriptor)
    steps = _Steps()
    report: dict[str, Any] = {}
    while True:
        step, parts = link.exchange("ready", used_spark="pyspark" in sys.modules, **report)
        report = _outcome(getattr(steps, step.pop("step")), parts, step)
        if not link.is_connected():  # The user's code forked, and this is the child.
            os._exit(1 if "failure" in report else 0)


def rehearse() -> None:
    """For the parent. Python adapts code and fills caches as it first runs, which each worker would do again."""
    for _ in range(10):
        link.rehearse()
        _unbuffered(1).flush()
        _outcome(cells.run, [b"python", b"x = [1]\nx.append(str(1))", b"<rehearsal>"], {"line": 1, "names": {}})


def _outcome(step: Callable[..., None], parts: list[bytes], fields: dict[str, Any]) -> dict[str, Any]:
    report: dict[str, Any] = {}
    uncaught = None
    try:
        step(*map(os.fsdecode, parts), **fields)
    except NotebookExit as ending:
        report["result"] = ending.value
    except BaseException as error:
        report["failure"], uncaught = failures.report(error), error
        debugging.after_failure(error, report["failure"])
    finally:
        for stream in (sys.stdout, sys.stderr):  # The code may have put buffered ones in their place.
            with contextlib.suppress(Exception):
                stream.flush()
    return report | {"refusals": refusals.take_met(uncaught), "warnings": kept_modules.take_warnings()}


def _unbuffered(descriptor: int) -> io.TextIOWrapper:
    """Nothing that was printed is lost when the process dies."""
    return io.TextIOWrapper(io.FileIO(descriptor, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)


@functools.lru_cache(maxsize=1)  # In a worker, its parent has nearly always made the same call.
def set_environment(block: str) -> None:
    os.environ.clear()
    os.environ.update(entry.partition("=")[::2] for entry in block.split("\0") if entry.find("=") > 0)
    sdk.note_inherited_variables()


def _as_program(name: str, arguments: list[str], main: Callable[[], object]) -> None:
    sys.argv = [name, *arguments]
    debugging.before_code()
    try:
        main()
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise


def _find_entry_point(package: str, name: str) -> Callable[[], object]:
    """As on Databricks: the entry point of that name in any group, else the package's own function."""
    from importlib import metadata

    try:
        declared = list(metadata.distribution(package).entry_points)
    except metadata.PackageNotFoundError:
        declared = []
    for entry_point in declared:
        if entry_point.name == name:
            loaded: Callable[[], object] = entry_point.load()
            return loaded
    module_name = package.replace("-", "_")
    try:
        function: Callable[[], object] | None = getattr(importlib.import_module(module_name), name, None)
    except ModuleNotFoundError as error:
        if error.name != module_name:
            raise
        if not declared:
            hint = "list its wheel in the task's libraries or environment"
            raise failures.TaskError("PACKAGE_NOT_FOUND", f"the package '{package}' is not installed", hint) from None
        function = None
    if not callable(function):
        hint = "it declares: " + ", ".join(each.name for each in declared) if declared else ""
        raise failures.TaskError("ENTRY_POINT_NOT_FOUND", f"the package '{package}' has no entry point '{name}'", hint)
    return function


class _Steps:
    """Each method is a step that the owner can ask for."""

    def __init__(self) -> None:
        self._main = types.ModuleType("__main__")

    def enter(
        self,
        environment: str,
        folder: str,
        kept_folder: str,
        kept_since_ms: int,
        debugger: dict[str, Any] | None,
        replay: dict[str, Any] | None,
    ) -> None:
        debugging.begin(debugger)
        kept_modules.begin(kept_folder, kept_since_ms)
        sys.stdout = sys.__stdout__ = _unbuffered(1)  # type: ignore[misc]
        sys.stderr = sys.__stderr__ = _unbuffered(2)  # type: ignore[misc]
        set_environment(environment)
        time.tzset()
        try:
            os.chdir(folder)
        except OSError as error:
            raise failures.TaskError("IO_ERROR", f"cannot work in the folder {folder}: {error.strerror}") from None
        sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(":"))
        # State that every worker would otherwise share with the parent.
        if replay is not None:
            begin_replay(kept_folder, **replay)
        elif "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        if "tempfile" in sys.modules:
            vars(sys.modules["tempfile"])["tempdir"] = None
        vars(self._main).update(runtime.names(), __magic__=magics.run)
        sys.modules["__main__"] = self._main

    def sql_result(self, query: str, arguments: dict[str, str]) -> None:
        vars(self._main).pop("_sqldf", None)
        if query:
            vars(self._main)["_sqldf"] = spark.session().sql(query, args=arguments)

    def cell(self, language: str, source: str, file: str, line: int, follows_sql: bool) -> None:
        remembered.forget()  # SQL cells may have run since the last one.
        if follows_sql:
            places.follow_volumes()
        if "__builtins__" not in vars(self._main):
            sys.argv = [file]
            sys.path.insert(0, os.getcwd())  # noqa: PTH109 - pathlib costs a worker many page copies.
        if language == "python":
            debugging.before_code()
        try:
            cells.run(language, source, file, line, vars(self._main))
        except SystemExit as ending:
            failures.add_hint(ending, "to end a notebook early with success, call dbutils.notebook.exit")
            raise
        if streams := sys.modules.get(_STREAMS):
            streams.await_finite()

    def script(self, source: str, file: str, arguments: list[str]) -> None:
        self._main.__file__ = file
        sys.path.insert(0, os.getcwd())  # noqa: PTH109 - pathlib costs a worker many page copies.
        code = cells.compiled(cells.parse(source, file, 1, has_magics=False), file)
        _as_program(file, arguments, lambda: exec(code, vars(self._main)))

    def entry_point(self, package: str, name: str, arguments: list[str]) -> None:
        _as_program(package, arguments, lambda: _find_entry_point(package, name)())

    def command(self, command: list[str]) -> None:
        import subprocess

        if status := subprocess.call(command):
            raise failures.TaskError("COMMAND_FAILED", f"the command exited with status {status}")

    def bridge(self) -> None:
        from rowcall_worker.cluster import bridge

        bridge.serve()

    def create_environment(self, folder: str) -> None:
        import site
        import venv

        venv.create(folder, symlinks=True)
        # `system_site_packages` would skip this interpreter's own packages if it is itself in a virtual environment.
        inherited = [*filter(sys.path.__contains__, [site.getusersitepackages()]), *site.getsitepackages()]
        [packages] = Path(folder).glob("lib/*/site-packages")
        lines = (f"import site; site.addsitedir({each!a})\n" for each in inherited)
        (packages / "rowcall-inherited.pth").write_text("".join(lines))

    def end_streams(self, stops: bool) -> None:
        if streams := sys.modules.get(_STREAMS) or sys.modules.get("rowcall_worker.cluster.notebook"):
            streams.end_streams(stops)

    def finish(self) -> None:
        """The part of an interpreter's shutdown that users rely on; the rest would only take time."""
        atexit._run_exitfuncs()
        for each in gc.get_objects():
            if issubclass(type(each), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
                with contextlib.suppress(ValueError):  # It is closed.
                    each.flush()
