"""Gives the function of foreachBatch its outer variables as they are at the stream's start.

Spark Connect sends a copy of it. So on serverless compute a loop may start a stream for each table, with a function
that names the loop's variable. On a classic cluster all is shared, so the function may count in a dictionary. Both
work here: names are copied, and if that is not enough, the stream ends before the code goes on.
"""

import datetime
import decimal
import dis
import functools
import logging
import pathlib
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

_VALUES = (NoneType, str, bytes, int, float, decimal.Decimal, datetime.date, datetime.timedelta, pathlib.PurePath)
_SHARED_ANYWAY = (ModuleType, logging.Logger)
_SIGNALS = (threading.Event, threading.Condition, threading.Semaphore, threading.Barrier, queue.Queue)


class _Globals(dict[str, Any]):
    """A name that is defined only later is found too."""

    def __init__(self, real: dict[str, Any]) -> None:
        super().__init__(real)
        self._real = real

    def __missing__(self, name: str) -> Any:
        return self._real[name]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # It has no value yet.
        return cell


def _assigns_outside(function: FunctionType) -> bool:
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    outer = function.__code__.co_freevars
    return any(
        each.opname == "STORE_GLOBAL" or (each.opname == "STORE_DEREF" and each.argval in outer) for each in steps
    )


def _named(function: FunctionType) -> list[Any]:
    names = (name for code in _codes(function.__code__) for name in code.co_names)
    cells = [_contents(cell) for cell in function.__closure__ or ()]
    return [*map(function.__globals__.get, names), *cells]


def _reached(first: FunctionType) -> list[FunctionType]:
    """With the functions of its module that it names."""
    found = [first]
    for function in found:
        for each in _named(function):
            if type(each) is FunctionType and each.__globals__ is first.__globals__ and each not in found:
                found.append(each)
    return found


def _defaults(function: FunctionType) -> list[Any]:
    return [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *vars(function).values()]


def _is_settled(value: object, module: str) -> bool:
    """Whether the code of that module cannot change it later."""
    kind: Any = type(value)  # Since isinstance would run a __getattribute__ of the user's.
    if kind in (tuple, frozenset):
        return all(_is_settled(each, module) for each in kind(value))
    if type(value) is BuiltinFunctionType:
        return _is_settled(value.__self__, module)
    if type(value) is FunctionType or issubclass(kind, type):
        is_made_anew = "<locals>" in getattr(value, "__qualname__", "")
        return _is_sparks(value) or (value.__module__ != module and not is_made_anew)
    return issubclass(kind, _VALUES + _SHARED_ANYWAY) or _is_sparks(kind)


def _is_sparks(definition: object) -> bool:
    return str(definition.__module__).partition(".")[0] in ("pyspark", "rowcall_worker")


def _parts(value: Any, module: str) -> Iterable[object]:
    kind = type(value)
    if kind is FunctionType:
        return [*_named(value), *_defaults(value)] if value.__module__ == module else []
    if kind is MethodType:
        return value.__func__, value.__self__
    if kind is functools.partial:
        return value.func, *value.args, *value.keywords.values()
    if issubclass(kind, type):
        return [*vars(value).values(), *value.__bases__] if value.__module__ == module else []
    return [kind, *vars(value).values()] if kind.__module__ == module and kind.__dictoffset__ else []


def _may_wait_for_starter(function: object, module: str) -> bool:
    found, seen = [function], {id(function)}
    for value in found:
        fresh = {id(each): each for each in _parts(value, module) if id(each) not in seen}
        found += fresh.values()
        seen |= fresh.keys()
    return any(issubclass(type(each), _SIGNALS) for each in found)


def must_run_first(function: Any) -> bool:
    """Whether it reaches something that `frozen` leaves shared.

    One that waits for another thread cannot, and is written for a classic cluster.
    """
    plain = function.func if type(function) is functools.partial else function
    module = str(getattr(plain, "__module__", ""))
    if type(plain) is FunctionType and not any(map(_assigns_outside, reached := _reached(plain))):
        given = [] if plain is function else [*function.args, *function.keywords.values()]
        given += [value for each in reached for value in _defaults(each)]
        named = [value for each in reached for value in _named(each) if not any(value is known for known in reached)]
        if all(_is_settled(each, module) for each in (*given, *named)):
            return False
    return not _may_wait_for_starter(function, module)


def frozen(function: Callable[..., object]) -> Callable[..., object]:
    """One that assigns to an outer variable is written for a cluster where they are shared, and stays as it is."""
    if isinstance(function, functools.partial):
        return functools.partial(frozen(function.func), *function.args, **function.keywords)
    if not isinstance(function, FunctionType) or any(map(_assigns_outside, reached := _reached(function))):
        return function
    names = _Globals(function.__globals__)
    copies: dict[int, FunctionType] = {}
    for each in reached:
        cells = tuple(cell if _contents(cell) is cell else CellType(_contents(cell)) for cell in each.__closure__ or ())
        copy = copies[id(each)] = FunctionType(each.__code__, names, each.__name__, each.__defaults__, cells)
        copy.__kwdefaults__, copy.__dict__ = each.__kwdefaults__, each.__dict__
    names.update({name: copies[id(value)] for name, value in names.items() if id(value) in copies})
    for cell in (cell for copy in copies.values() for cell in copy.__closure__ or ()):
        if id(_contents(cell)) in copies:
            cell.cell_contents = copies[id(cell.cell_contents)]
    return copies[id(function)]
