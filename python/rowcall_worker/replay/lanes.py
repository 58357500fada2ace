"""Tells the work of one thread from another's, in a way that does not depend on which comes first.

Each thread, and each job of a pool of threads, has a lane, named by the order in which it was started or submitted.
"""

import _thread
import itertools
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from rowcall_worker import link


class _Lane:
    def __init__(self, name: str, is_job: bool = False, stream: str = "") -> None:
        self.name, self.is_job = name, is_job
        self.stream = stream  # That it works for. Each has a session of its own.
        self.state: dict[str, Any] = {}  # For other modules.
        self._branches: dict[str, Iterator[int]] = {}

    def branch(self, kind: str, is_job: bool) -> "_Lane":
        number = next(self._branches.setdefault(kind, itertools.count()))
        return _Lane(f"{self.name}.{kind}{number}", is_job, self.stream)


class _Current(_thread._local):
    lane = _Lane("thread")


_current = _Current()
_numbers: dict[int, Iterator[int]] = {}


def install() -> None:
    for name, follow in FOLLOWED.items():
        if (loaded := sys.modules.get(name)) is not None:
            follow(loaded)


def reset() -> None:
    _current.lane = _Lane("", is_job=True)
    _numbers.clear()


def current() -> _Lane:
    return _current.lane


def is_followed() -> bool:
    """A UDF does not run in a replay, and a process that the code forked has no owner."""
    return link.escort is not None and not (link.callee is not None and link.callee.is_calling())


def fields() -> dict[str, Any]:
    """For a request. Plain threads may take their work from a queue, so a call may pass from one to another."""
    lane = _current.lane
    if not _thread._count():
        return {}
    return {"lane": lane.name if lane.is_job else "thread", "has_threads": True, "stream": lane.stream}


def for_stream(key: str, work: Callable[[], None]) -> Callable[[], None]:
    lane = _current.lane.branch("stream", is_job=True)
    lane.stream = key
    return lambda: _in_lane(lane, work)


def in_session_of(stream: str, work: Callable[[], object]) -> None:
    lane = _current.lane
    own, lane.stream = lane.stream, stream
    try:
        work()
    finally:
        lane.stream = own


def fresh_number() -> int:
    """For the names in generated SQL. No two in the process are equal."""
    import zlib

    start = zlib.crc32(_current.lane.name.encode()) >> 1 << 32
    return next(_numbers.get(start) or _numbers.setdefault(start, itertools.count(start)))


def _in_lane(lane: _Lane, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    before, _current.lane = _current.lane, lane
    try:
        return work(*arguments, **options)
    finally:
        _current.lane = before


def _follow_executors(module: ModuleType) -> None:
    plain = module.ThreadPoolExecutor.submit

    def submit(self: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return plain(self, _in_lane, _current.lane.branch("", is_job=True), fn, *args, **kwargs)

    module.ThreadPoolExecutor.submit = submit


def _follow_pools(module: ModuleType) -> None:
    plain = module.ThreadPool._setup_queues

    def setup_queues(self: Any) -> None:
        plain(self)
        put, pool = self._quick_put, _current.lane.branch("pool", is_job=True)

        def put_in_lane(task: Any) -> None:
            if task is not None:
                job, index, work, arguments, options = task
                task = job, index, _in_lane, (pool.branch("", is_job=True), work, *arguments), options
            put(task)

        self._quick_put = put_in_lane

    module.ThreadPool._setup_queues = setup_queues


def _follow_threads(module: ModuleType) -> None:
    start, bootstrap = module.Thread.start, module.Thread._bootstrap_inner

    def start_in_lane(self: Any) -> None:
        # Counted for each kind apart, since a pool starts as many as it happens to need.
        self._rowcall_lane = _current.lane.branch(
            getattr(getattr(self, "_target", None), "__name__", "run"), is_job=False
        )
        start(self)

    module.Thread.start = start_in_lane
    module.Thread._bootstrap_inner = lambda self: _in_lane(
        getattr(self, "_rowcall_lane", _Current.lane), bootstrap, self
    )


FOLLOWED = {
    "threading": _follow_threads,
    "concurrent.futures.thread": _follow_executors,
    "multiprocessing.pool": _follow_pools,
}
