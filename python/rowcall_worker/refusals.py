"""Finds the refusals that the user's code met. src/tasks/refusals.cc decides which of them fail the attempt."""

import sys
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any, TypeVar

CODES = ("UNSUPPORTED_FEATURE", "NOT_PORTABLE", "LIMIT_EXCEEDED", "SQL_TOO_COMPLEX", "NO_SERVER")
FAILURE_CODES = ("INTERNAL_ERROR", "WAREHOUSE_FAILURE", "OUT_OF_MEMORY", "DISK_FULL")
_OURS = ("rowcall_worker", "pyspark", "delta", "importlib", "contextlib")
_PENDING_MAX = 100
_DIFFERENT_MAX = 1000

_Error = TypeVar("_Error", bound=BaseException)
_pending: list[tuple[BaseException, str, int]] = []  # With the user's file and line.
_met: dict[str, dict[str, Any]] = {}  # By message.
_is_noting = True


def stop_noting() -> None:
    """Outside a job nobody takes them, and protobuf crashes if their frames last until the interpreter's end."""
    global _is_noting
    _is_noting = False


def noted(error: _Error) -> _Error:
    """For each exception with a `rowcall_problem`, as it is made."""
    if _is_noting and vars(error)["rowcall_problem"]["code"] in CODES + FAILURE_CODES:
        if len(_pending) >= _PENDING_MAX:  # Each holds on to its frames.
            _sort_out(_PENDING_MAX // 2)
        frame = next(_users_frames(sys._getframe()), None)
        _pending.append((error, frame.f_code.co_filename, frame.f_lineno) if frame else (error, "", 0))
    return error


def take_met(uncaught: BaseException | None) -> list[dict[str, Any]]:
    """Since the last call, but for the one that ends the step."""
    _pending[:] = [each for each in _pending if each[0] is not uncaught]
    _sort_out(None)
    met = list(_met.values())
    _met.clear()
    return met


def _sort_out(count: int | None) -> None:
    oldest = _pending[:count]
    del _pending[: len(oldest)]
    for error, file, line in oldest:
        problem = vars(error)["rowcall_problem"]
        if _has_left_our_code(error) and len(_met) < _DIFFERENT_MAX:
            fields = {name: _as_utf8(problem[name]) for name in ("code", "message", "hint")}
            _met.setdefault(problem["message"], fields | {"file": _as_utf8(file), "line": line})


def _as_utf8(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _has_left_our_code(error: BaseException) -> bool:
    """A traceback begins where its exception was caught. Our own code tries statements out, and catches what fails."""
    if error.__traceback__ is None:  # Whoever caught it has cleared it.
        return True
    return not all(is_ours(frame) for frame, _ in traceback.walk_tb(error.__traceback__))


def is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _OURS


def _users_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        if not is_ours(frame):
            yield frame
        frame = frame.f_back
