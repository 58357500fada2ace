"""Stopping in a debugger: pdb at the terminal of the command, or an editor through debugpy."""

import functools
import os
import sys
from types import ModuleType, TracebackType
from typing import Any

from rowcall_worker import failures

_settings: dict[str, Any] | None = None  # Given by `rowcall debug`.


def begin(settings: dict[str, Any] | None) -> None:
    global _settings
    _settings = settings


def take_over(pdb: ModuleType) -> None:
    """Runs once pdb is imported, as `breakpoint()` does. A worker has no terminal of its own."""

    def set_trace(*, header: str | None = None) -> None:
        _terminal().stop_at(sys._getframe(1), header)

    def post_mortem(t: TracebackType | None = None) -> None:
        _terminal().look_at(t or sys.exc_info()[2], "")

    vars(pdb).update(set_trace=set_trace, post_mortem=post_mortem)


def _terminal() -> Any:
    from rowcall_worker.terminal import debugger

    return debugger()


def before_code() -> None:
    if _settings is not None and _settings["port"] is not None:
        _editor(_settings["port"])


@functools.cache
def _editor(port: int) -> Any:
    try:
        import debugpy
    except ImportError:
        raise failures.TaskError(
            "PACKAGE_NOT_FOUND", f"--listen needs debugpy, and {sys.executable} lacks it"
        ) from None
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    debugpy.configure(subProcess=False)
    try:
        host, port = debugpy.listen(("127.0.0.1", port))
    except RuntimeError as error:
        raise failures.TaskError("IO_ERROR", f"debugpy cannot listen on port {port}: {error}") from None
    print(f"Waiting for an editor to attach at {host}:{port}", file=sys.stderr)
    debugpy.wait_for_client()
    return debugpy


def after_failure(error: BaseException, report: dict[str, Any]) -> None:
    if _settings is None or not report["traceback"] or type(error).__name__ == "BdbQuit":
        return
    if _settings["port"] is None:
        _terminal().look_at(error.__traceback__, report["traceback"] + "\n")
    elif _editor.cache_info().currsize > 0:
        _editor(_settings["port"]).trigger_exception_handler(error, as_uncaught=False)
