"""Turns an exception into what the user reads: one line, a place, and a traceback of their own code."""

import sys
import traceback
from pathlib import Path
from typing import Any

from rowcall_worker import refusals

_OURS = ("<frozen ", f"{Path(__file__).parent}/")
_MESSAGE_CHARACTERS = 2_000
_TRACEBACK_CHARACTERS = 100_000


class TaskError(Exception):
    """A failure that is not in the user's code, so a traceback would say nothing."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.rowcall_problem = {"code": code, "message": message, "hint": hint}
        refusals.noted(self)


def unsupported(what: str, hint: str = "") -> NotImplementedError:
    error = NotImplementedError(f"{what} is not supported by Rowcall")
    vars(error)["rowcall_problem"] = {"code": "UNSUPPORTED_FEATURE", "message": str(error), "hint": hint}
    return refusals.noted(error)


def add_hint(error: BaseException, hint: str) -> None:
    vars(error)["rowcall_problem"] = {"hint": hint}


def report(error: BaseException) -> dict[str, Any]:
    trace = traceback.TracebackException.from_exception(error)
    _keep_users_frames(trace)
    file, line = (trace.stack[-1].filename, trace.stack[-1].lineno) if trace.stack else ("", 0)
    text = str(trace).strip()
    problem = {"code": "PYTHON_ERROR", "hint": ""}
    if isinstance(error, SyntaxError) and not (error.filename or "<").startswith("<"):
        file, line, text = str(error.filename), error.lineno, str(error.msg)
        if (error.text or "").lstrip().startswith("%"):
            problem["hint"] = "a magic such as %sql or %run must open its cell, and only a notebook can hold one"
    problem["message"] = f"{type(error).__name__}: {text}" if text else type(error).__name__
    if text.startswith("[JVM_ATTRIBUTE_NOT_SUPPORTED]") and hasattr(error, "getMessageParameters"):
        # It stays PySpark's AttributeError, by which libraries find out that a session has no JVM.
        name = error.getMessageParameters()["attr_name"]
        problem = vars(unsupported(f"the attribute {name}", "it needs a JVM; use DataFrames"))["rowcall_problem"]
    problem.update(vars(error).get("rowcall_problem", {}))
    full = "" if isinstance(error, TaskError) else "".join(trace.format()).rstrip()
    if full and problem["hint"] not in full:
        full += "\n  hint: " + problem["hint"]
    return {
        "code": problem["code"],
        "message": _bounded(" ".join(problem["message"].splitlines()), _MESSAGE_CHARACTERS),
        "hint": problem["hint"],
        "file": _bounded(file, _MESSAGE_CHARACTERS),
        "line": line or 0,
        "traceback": _bounded(full, _TRACEBACK_CHARACTERS),
    }


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


def is_users(file: str) -> bool:
    modules = (sys.modules.get(name) for name in ("os", "pyspark", "pandas", "numpy", "pyarrow"))
    # The standard library's folder holds the interpreter's own packages too. Compiled ones give relative names.
    libraries = tuple(module.__file__.rpartition("/")[0] + "/" for module in modules if module and module.__file__)
    return file.startswith("/") and not file.startswith(libraries) and not is_ours(file)


def _keep_users_frames(first: traceback.TracebackException) -> None:
    pending = [first]
    while pending:
        trace = pending.pop()
        frames = [frame for frame in trace.stack if not is_ours(frame.filename)]
        users = [frame for frame in frames if is_users(frame.filename)]
        # A wheel's code may be among the packages of the user's own interpreter.
        trace.stack[:] = users or (frames if trace is first else [])
        pending += filter(None, [trace.__cause__, trace.__context__, *(getattr(trace, "exceptions", None) or [])])


def _bounded(text: str, limit: int) -> str:
    if len(text) > limit:
        # The owner masks what is left of a secret next to three dots.
        text = f"{text[: limit // 2]}... [{len(text) - limit:,} characters were cut] ...{text[-limit // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
