"""Keeps a function's outer variables as they are now.

Spark Connect sends a copy of the function of foreachBatch. So on serverless compute a loop may start a stream for each
table, with a function that names the loop's variable. Here the copy shares the objects that it may change.
"""

import dis
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

_CHANGES_DICT = {"STORE_SUBSCR", "DELETE_SUBSCR", "update", "setdefault", "pop", "popitem", "clear"}
_CHANGES_OBJECT = {"STORE_ATTR", "DELETE_ATTR", "setattr"}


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


def _names(function: FunctionType) -> list[str]:
    return [name for code in _codes(function.__code__) for name in code.co_names]


def _steps(function: FunctionType) -> Iterator[dis.Instruction]:
    return (step for code in _codes(function.__code__) for step in dis.get_instructions(code))


def _assigns_outside(function: FunctionType) -> bool:
    outer = function.__code__.co_freevars
    return any(
        each.opname == "STORE_GLOBAL" or (each.opname == "STORE_DEREF" and each.argval in outer)
        for each in _steps(function)
    )


class _Freezer:
    """Copies a function, and all of its module that it reaches."""

    def __init__(self, first: FunctionType, owner: object) -> None:
        self._module = first.__globals__
        self._globals = _Globals(self._module)
        self._copies: dict[int, Any] = {}
        self.functions = [first]
        self._objects: list[object] = []
        self._reach(owner)
        for function in self.functions:
            for each in (*map(self._module.get, _names(function)), *map(_contents, function.__closure__ or ())):
                self._reach(each)
            for kind, name in itertools.product(map(type, self._objects), self._used_names()):
                self._reach(getattr(kind, name, None))
        self._deeds = self._used_names() | {step.opname for each in self.functions for step in _steps(each)}
        self._globals.update({name: self.copy(self._module[name]) for name in self._deeds & self._module.keys()})

    def _used_names(self) -> set[str]:
        return {name for each in self.functions for name in _names(each)}

    def _reach(self, value: object) -> None:
        if isinstance(value, FunctionType):
            if value.__globals__ is self._module and value not in self.functions:
                self.functions.append(value)
        elif type(value).__module__ == self._module.get("__name__") and not self._is_reached(value):
            is_plain = type(value).__new__ is object.__new__ and not hasattr(value, "__slots__")
            self._objects += [value] if is_plain else []

    def _is_reached(self, value: object) -> bool:
        return any(each is value for each in (*self.functions, *self._objects))

    def copy(self, value: Any) -> Any:
        if id(value) in self._copies:
            return self._copies[id(value)]
        if type(value) is dict and not self._deeds & _CHANGES_DICT:
            return self._copies.setdefault(id(value), dict(value))
        if not self._is_reached(value):
            return value
        if isinstance(value, FunctionType):
            return self._copy_function(value)
        return value if self._deeds & _CHANGES_OBJECT else self._copy_object(value)

    def _copy_function(self, function: FunctionType) -> FunctionType:
        cells = tuple(cell if _contents(cell) is cell else CellType() for cell in function.__closure__ or ())
        made = FunctionType(function.__code__, self._globals, function.__name__, function.__defaults__, cells)
        made.__kwdefaults__, made.__dict__ = function.__kwdefaults__, function.__dict__
        self._copies[id(function)] = made
        for new, old in zip(cells, function.__closure__ or (), strict=True):
            if new is not old:
                new.cell_contents = self.copy(old.cell_contents)
        return made

    def _copy_object(self, value: object) -> object:
        made = self._copies[id(value)] = object.__new__(type(value))
        for name in self._deeds:
            if isinstance(method := inspect.getattr_static(type(value), name, None), FunctionType):
                vars(made)[name] = MethodType(self.copy(method), made)
        vars(made).update({name: self.copy(each) for name, each in vars(value).items()})
        return made


def frozen(function: Callable[..., object]) -> Callable[..., object]:
    """One that assigns to an outer variable is written for a cluster where they are shared, and stays as it is."""
    if isinstance(function, functools.partial):
        return functools.partial(frozen(function.func), *function.args, **function.keywords)
    given: Any = function if isinstance(function, FunctionType | MethodType) else function.__call__  # type: ignore[operator]
    plain, owner = (given.__func__, given.__self__) if isinstance(given, MethodType) else (given, None)
    if not isinstance(plain, FunctionType):
        return function
    freezer = _Freezer(plain, owner)
    if any(map(_assigns_outside, freezer.functions)):
        return function
    made: FunctionType = freezer.copy(plain)
    return made if owner is None else MethodType(made, freezer.copy(owner))
