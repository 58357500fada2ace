"""Records the times that the code reads, and gives each place in it the same ones in a replay."""

import ctypes
import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from types import ModuleType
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
_plain_functions: dict[str, Any] = {}  # While they are replaced.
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
    _plain_functions.update({name: vars(time)[name] for name in calls})
    vars(time).update({name: _Function(name, call) for name, call in calls.items()})


def _set_methods(kind: type, methods: dict[str, Any]) -> None:
    """These types allow no assignment. Subclasses in their place would break the code that looks a value's type up."""
    [members] = gc.get_referents(vars(kind))
    members.update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def follow_dates(module: ModuleType) -> None:
    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(_read(_wall_ns()) // 1000 / 1e6, tz)

    def utcnow(cls: Any) -> Any:
        return cls.fromtimestamp(_read(_wall_ns()) // 1000 / 1e6, module.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        is_mocked = not isinstance(time.time, _Function)
        return cls.fromtimestamp(time.time() if is_mocked else _read(_wall_ns()) // 1000 / 1e6)

    replacements: dict[type, list[Any]] = {module.datetime: [now, utcnow], module.date: [today]}
    for kind, methods in replacements.items() if _plain_functions else ():
        _plain_methods.setdefault(kind, {method.__name__: vars(kind)[method.__name__] for method in methods})
        _set_methods(kind, {method.__name__: classmethod(method) for method in methods})


def install() -> None:
    _replace_functions()
    if (loaded := sys.modules.get("datetime")) is not None:
        follow_dates(loaded)


def uninstall() -> None:
    """Before a library that changes the plain ones in place."""
    vars(time).update(_plain_functions)
    _plain_functions.clear()
    for kind, methods in _plain_methods.items():
        _set_methods(kind, methods)
