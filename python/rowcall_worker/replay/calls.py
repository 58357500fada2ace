"""Calls that run in the worker, and that a replay must not run again."""

import binascii
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rowcall_worker import link
from rowcall_worker.replay import lanes

_Result = TypeVar("_Result")


Files = dict[str, list[Path]]  # As in src/warehouse/journal/own_files.h.


def once(
    call: str,
    values: Sequence[object],
    work: Callable[[], _Result],
    target: str | None = None,
    files: Callable[[_Result], Files] = lambda _: {},
    may_repeat: bool = False,
) -> _Result:
    """Records what `work` gives or raises. With a `target`, which may be empty, that commits a receipt."""
    if link.escort is None or not lanes.is_followed():
        return work()
    import pickle

    named = {"call": call, "values": [*map(ascii, values)]}
    outcome: Any
    if link.escort.is_replaying and (recorded := link.request("journal.recall", **named, is_made_again=may_repeat)):
        outcome = pickle.loads(binascii.a2b_base64(recorded))  # noqa: S301 - it was sealed with the home's key.
        if may_repeat and not isinstance(outcome, Exception):
            work()
    else:
        try:
            outcome = work()
            used = {kind: [_as_text(str(path)) for path in paths] for kind, paths in files(outcome).items()}
        except (OSError, ValueError) as error:
            outcome, used, target = error, {}, target and ""
        result = binascii.b2a_base64(pickle.dumps(outcome)).decode()
        link.request("journal.record", **named, result=result, target=target, files=used)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome  # type: ignore[no-any-return]


class Change(NamedTuple):
    """Of files, once it has been checked."""

    target: Path
    source: Path | None = None
    removed: Path | None = None  # The source or the target.
    draft: str = ""  # The name of an unfinished file. A replay has the same, and so writes over what a crash left.
    shown: str = ""  # The target's address, if that is not its path.


def change_once(
    call: str,
    values: Sequence[object],
    check: Callable[[], Change],
    write: Callable[[Change], object],
    may_repeat: Callable[[Change], bool] = lambda _: False,
) -> None:
    """A change of files cannot share a transaction with its receipt. So there is one receipt for the checks before it
    and one after it. If a crash comes between them, `write` runs again, and must go on from wherever it was cut off."""

    def listed(*paths: Path | None) -> list[Path]:
        return [path for path in paths if path is not None]

    def intent(change: Change) -> Files:
        return {"reads": listed(change.source), "will_change": listed(change.target, change.removed)}

    change = once(call, values, check, "", intent)
    shown = _as_text(change.shown or str(change.target))
    if link.escort is None and link.is_connected() and not (link.callee is not None and link.callee.is_calling()):
        link.request("journal.announce", target=shown)
    done = {"makes": [] if change.target == change.removed else [change.target], "removes": listed(change.removed)}
    once(call, values, lambda: write(change), shown, lambda _: done, may_repeat(change))


def _as_text(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()
