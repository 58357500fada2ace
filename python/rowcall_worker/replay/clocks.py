"""Records the times that the code reads, and gives each place in it the same ones in a replay."""

import ctypes
import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import date, datetime, timezone, tzinfo
from typing import Any

from rowcall_worker.replay import lanes

# At one place between two calls of the owner. A place that reads more is timing a loop, and is left alone.
_READINGS_MAX = 1000
# What the first read is for their own use, and differs with what they have cached. The others sign requests or judge
# tokens by it, and those are made again.
_UNRECORDED = frozenset(
    {*sys.stdlib_module_names, "pyspark", "grpc", "rowcall_worker"} - {"__main__", "logging"}
    | {"adlfs", "aiobotocore", "aiohttp", "authlib", "azure", "boto3", "botocore", "cryptography", "databricks"}
    | {"fsspec", "gcsfs", "google", "httpcore", "httpx", "jose", "jwt", "minio", "msal", "oauthlib", "paramiko"}
    | {"pyotp", "requests", "requests_aws4auth", "s3fs", "snowflake", "tenacity", "urllib3"}
)

_wall_ns, _counter_ns = time.time_ns, time.perf_counter_ns
_life = 0
_new: deque[tuple[str, int]] = deque()
_counts: dict[str, int] = {}
_busy: set[str] = set()
_stored: dict[str, Iterator[int]] = {}
_counter_shift = 0
_plain_functions = dict(vars(time))
_plain_methods: dict[type, dict[str, Any]] = {}


def begin(life: int, readings: list[dict[str, list[int]]]) -> None:
    global _life
    _life = life
    gathered: dict[str, list[int]] = {}
    for batch in readings:
        for site, values in batch.items():
            gathered.setdefault(site, []).extend(values)
    _stored.update((site, iter(values)) for site, values in gathered.items())


def end_replay() -> None:
    _stored.clear()


def take_readings() -> dict[str, Any]:
    """For a request."""
    if not _new:
        return {}
    readings: dict[str, list[int]] = {}
    _counts.clear()
    for _ in range(len(_new)):  # Another thread may be adding to them.
        site, value = _new.popleft()
        readings.setdefault(site, []).append(value)
    return {"readings": readings}


def _read(now: int) -> int:
    """For a function that the code has called itself."""
    frame = sys._getframe(1).f_back
    module = "" if frame is None else str(frame.f_globals.get("__name__"))
    if frame is None or module.partition(".")[0] in _UNRECORDED or not lanes.is_followed():
        return now
    place = f"{module} {frame.f_code.co_name} {frame.f_code.co_firstlineno} {frame.f_lasti}"
    site = f"{_life} {lanes.current().name} {place}"
    if site in _stored and (stored := next(_stored[site], None)) is not None:
        return stored
    if place not in _busy:
        _new.append((site, now))
        _counts[place] = _counts.get(place, 0) + 1
        if _counts[place] >= _READINGS_MAX:
            _busy.add(place)
    return now


def _keep_rising(reading: int) -> int:
    """The counter starts again when the machine does."""
    global _counter_shift
    if _stored:
        _counter_shift = max(_counter_shift, reading - _counter_ns())
    return reading


class _Function:
    """Takes the place of one of `time`. Like that, and unlike a function, it does not become a method in a class."""

    def __init__(self, name: str, call: Callable[..., Any]) -> None:
        self.__name__ = self.__qualname__ = name
        self.__module__ = "time"
        self.__class__ = type(name, (_Function,), {"__call__": staticmethod(call)})

    def __reduce__(self) -> str:
        return self.__name__


def _replace_functions() -> None:
    local, strftime, asctime = time.localtime, time.strftime, time.asctime

    def of_seconds(plain: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None, /: plain(_read(_wall_ns()) // 10**9 if seconds is None else seconds)

    calls: dict[str, Callable[..., Any]] = {
        "time": lambda: _read(_wall_ns()) / 1e9,
        "time_ns": lambda: _read(_wall_ns()),
        "perf_counter": lambda: _keep_rising(_read(_counter_ns() + _counter_shift)) / 1e9,
        "perf_counter_ns": lambda: _keep_rising(_read(_counter_ns() + _counter_shift)),
        "monotonic": lambda: _keep_rising(_read(_counter_ns() + _counter_shift)) / 1e9,
        "monotonic_ns": lambda: _keep_rising(_read(_counter_ns() + _counter_shift)),
        "localtime": of_seconds(local),
        "gmtime": of_seconds(time.gmtime),
        "ctime": of_seconds(time.ctime),
        "strftime": lambda form, /, *given: strftime(form, *(given or [local(_read(_wall_ns()) // 10**9)])),
        "asctime": lambda *given: asctime(*(given or [local(_read(_wall_ns()) // 10**9)])),
    }
    vars(time).update({name: _Function(name, call) for name, call in calls.items()})


def _at(cls: type[datetime], nanoseconds: int, zone: tzinfo | None) -> datetime:
    return cls.fromtimestamp(nanoseconds // 1000 / 1e6, zone)


def _now(cls: type[datetime], tz: tzinfo | None = None) -> datetime:
    return _at(cls, _read(_wall_ns()), tz)


def _utcnow(cls: type[datetime]) -> datetime:
    return _at(cls, _read(_wall_ns()), timezone.utc).replace(tzinfo=None)  # noqa: UP017 - for Python 3.10.


def _today(cls: type[date]) -> date:
    is_mocked = not isinstance(time.time, _Function)
    return cls.fromtimestamp(time.time() if is_mocked else _read(_wall_ns()) // 1000 / 1e6)


def _set_methods(kind: type, methods: dict[str, Any]) -> None:
    """These types allow no assignment. Subclasses in their place would break the code that looks a value's type up."""
    [members] = gc.get_referents(vars(kind))
    members.update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def install() -> None:
    _replace_functions()
    for kind, methods in ((datetime, {"now": _now, "utcnow": _utcnow}), (date, {"today": _today})):
        _plain_methods[kind] = {name: vars(kind)[name] for name in methods}
        for name, method in methods.items():
            method.__name__ = name  # It is pickled by that.
        _set_methods(kind, {name: classmethod(method) for name, method in methods.items()})


def uninstall() -> None:
    """Before a library that changes the plain ones in place."""
    vars(time).update(
        {name: _plain_functions[name] for name, each in vars(time).items() if isinstance(each, _Function)}
    )
    for kind, methods in _plain_methods.items():
        _set_methods(kind, methods)
