"""Gives the process `spark`, `dbutils` and `display`. Nothing starts, and PySpark is not loaded, until one is used."""

import atexit
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from rowcall_worker import failures, imports, link, refusals, runtime, sdk, spark
from rowcall_worker.attached import output
from rowcall_worker.dbutils import dbutils
from rowcall_worker.replay import lanes
from rowcall_worker.spark import remembered

_GLOBALS = ("spark", "dbutils", "display", "displayHTML")


def install() -> None:
    runtime.replaced["display"] = output.display
    imports.install({"IPython.core.interactiveshell": _join_ipython, **lanes.FOLLOWED})
    refusals.stop_noting()
    lanes.install()
    lanes.reset()
    sdk.note_inherited_variables()
    link.connect_on_use(functools.partial(_connect, _start_folder(), dict(os.environ)), lanes.fields)
    atexit.register(_end)  # Now, so that the user's own handlers run before it.
    spark.before_builder = _renew
    _fit_dbutils()
    sys.excepthook = functools.partial(_show_shortened, sys.excepthook)
    vars(sys.modules["__main__"]).update(_names())


def _start_folder() -> str:
    """Its bundle's rowcall.yml applies, wherever the code goes later."""
    try:
        return str(Path.cwd())
    except FileNotFoundError:
        return "/"


def _names() -> dict[str, Any]:
    return {name: value for name, value in runtime.names().items() if name in _GLOBALS}


def _connect(folder: str, environment: dict[str, str]) -> link.Link:
    from rowcall_worker.attached.session import Session

    return Session(folder, environment)


def _end() -> None:
    session: Any = link.current()
    if session is not None:
        session.end()


def _renew() -> None:
    """Only on request, since code that went on by itself in a new session could write to another schema."""
    if not getattr(link.current(), "loss", ""):
        return
    link.disconnect()
    remembered.forget()
    for name in ("local_data", "udfs", "kept"):
        if module := sys.modules.get(f"{spark.__name__}.{name}"):
            module.forget_session()


def _show_shortened(show: Callable[..., object], kind: type, error: BaseException, trace: object) -> None:
    output.shorten(error)
    show(kind, error, trace)


def _join_ipython(module: ModuleType) -> None:
    """Its cells have a namespace of their own, which `%reset` fills again."""
    plain, show = module.InteractiveShell.init_user_ns, module.InteractiveShell.showtraceback

    def init_user_ns(shell: Any) -> None:
        plain(shell)
        shell.push(_names(), interactive=False)

    def showtraceback(*arguments: Any, **options: Any) -> None:
        output.shorten(sys.exc_info()[1])
        show(*arguments, **options)

    module.InteractiveShell.init_user_ns, module.InteractiveShell.showtraceback = init_user_ns, showtraceback


def _fit_dbutils() -> None:
    """To a place that is no task, as in a notebook that someone runs by hand."""
    read_secret = dbutils.secrets.getBytes

    def getBytes(scope: str, key: str) -> bytes:
        value = read_secret(scope, key)
        output.mask_from_now_on(value.decode(errors="replace"))
        return value

    def get(taskKey: str, key: str, default: Any = None, debugValue: Any = None) -> Any:
        if debugValue is None:
            raise TypeError(
                "Must pass debugValue when calling get outside of a job context. debugValue cannot be None."
            )
        return debugValue

    def exit(value: object) -> NoReturn:
        print(f"Notebook exited: {value}")
        sys.exit()

    def restartPython() -> NoReturn:
        raise failures.unsupported("dbutils.library.restartPython outside a job", "restart the kernel or the prompt")

    vars(dbutils.secrets).update(getBytes=getBytes)
    vars(dbutils.jobs.taskValues).update(get=get)
    vars(dbutils.notebook).update(exit=exit)
    vars(dbutils.library).update(restartPython=restartPython)
