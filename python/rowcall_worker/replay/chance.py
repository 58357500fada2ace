"""`uuid4`, `random` and NumPy's global generator all follow from one secret seed, which the attempt keeps."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from rowcall_worker.replay import lanes

# For each module with a global generator, the names that read and set its state.
_GENERATORS = {"random": ("getstate", "setstate"), "numpy.random": ("get_state", "set_state")}

_seed = ""
_followed: dict[str, Callable[..., None]] = {}  # Their plain `seed`, until the code seeds one itself.
_states_in_udfs: dict[str, Any] = {}


def install() -> None:
    for name, adjust in (("uuid", follow_uuids), *((name, follow_generator) for name in _GENERATORS)):
        if (loaded := sys.modules.get(name)) is not None:
            adjust(loaded)


def use_seed(seed: str) -> None:
    global _seed
    if seed != _seed:
        _seed = seed
        for name in list(_followed):
            _sow(name)


def _bytes_for(purpose: str) -> bytes:
    import _blake2

    return _blake2.blake2b(f"{_seed}/{purpose}".encode(errors="replace"), digest_size=16).digest()


def _next_bytes(site: str) -> bytes:
    """Counted for each caller apart, so that a library's own uses do not shift the code's."""
    lane = lanes.current()
    counter = lane.state.get(site) or lane.state.setdefault(site, iter(range(2**62)))
    return _bytes_for(f"{lane.name}/{site}/{next(counter)}")


def follow_uuids(module: ModuleType) -> None:
    plain = module.uuid4

    def uuid4() -> Any:
        if not lanes.is_followed():
            return plain()
        return module.UUID(bytes=_next_bytes(f"uuid {sys._getframe(1).f_globals.get('__name__')}"), version=4)

    uuid4.__module__, uuid4.__qualname__ = "uuid", "uuid4"  # It is pickled by that name.
    vars(module)["uuid4"] = uuid4


def _sow(name: str) -> None:
    seed = _bytes_for(name)
    _followed[name](int.from_bytes(seed, "little") if name == "random" else memoryview(seed).cast("I").tolist())


def follow_generator(module: ModuleType) -> None:
    name = module.__name__
    _followed[name] = module.seed

    def yielding_to_the_code(function: str) -> Callable[..., None]:
        plain = getattr(module, function)

        def chosen(*arguments: Any, **options: Any) -> None:
            if lanes.is_followed():
                _followed.pop(name, None)
            plain(*arguments, **options)

        chosen.__module__, chosen.__qualname__ = name, function
        return chosen

    vars(module).update({function: yielding_to_the_code(function) for function in ("seed", _GENERATORS[name][1])})
    if lanes.is_followed():
        _sow(name)


@contextmanager
def apart() -> Iterator[None]:
    """For a UDF, which a replay does not run. As in Spark, it neither takes nor moves the code's random values."""
    modules = {name: module for name in _GENERATORS if (module := sys.modules.get(name)) is not None}

    def exchange(states: dict[str, Any]) -> dict[str, Any]:
        before = {name: getattr(module, _GENERATORS[name][0])() for name, module in modules.items()}
        for name, module in modules.items():
            if name in states:
                getattr(module, _GENERATORS[name][1])(states[name])
            else:
                module.seed()
        return before

    own = exchange(_states_in_udfs)
    try:
        yield
    finally:
        _states_in_udfs.update(exchange(own))
