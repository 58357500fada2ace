"""Keeps a function's outer variables as they are now.

Spark Connect sends a copy of the function of foreachBatch. So on serverless compute a loop may start a stream for each
table, with a function that names the loop's variable. Here the copy still shares their objects, such as a list.
"""

import dis
import functools
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any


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


def _reached(first: FunctionType) -> list[FunctionType]:
    """With the functions of its module that it names."""
    found = [first]
    for function in found:
        named = [function.__globals__.get(name) for code in _codes(function.__code__) for name in code.co_names]
        for each in (*named, *map(_contents, function.__closure__ or ())):
            if isinstance(each, FunctionType) and each.__globals__ is first.__globals__ and each not in found:
                found.append(each)
    return found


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
