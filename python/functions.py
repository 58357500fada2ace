"""Computes one function of CREATE FUNCTION ... LANGUAGE PYTHON. src/warehouse/python_functions.cc is the other end."""

import ast
import json
import os
import socket
import struct
import textwrap
import traceback
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

Type = tuple[str, list[tuple[str, "Type"]]]

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_WHOLE = ("tinyint", "smallint", "int", "bigint")
_READERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text == "true",
    **dict.fromkeys(_WHOLE, int),
    **dict.fromkeys(("float", "double"), float),
    "decimal": Decimal,
    "string": str,
    "binary": bytearray.fromhex,
    "date": lambda days: _EPOCH.date() + timedelta(int(days)),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), lambda micros: _EPOCH + int(micros) * _MICROSECOND),
    "interval": lambda micros: int(micros) * _MICROSECOND,
}


class Row(tuple[Any, ...]):
    """A struct. Like PySpark's, it gives its fields by place, by key and as attributes."""

    _names: list[str]

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._names.index(key) if isinstance(key, str) else key)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._names:
            raise AttributeError(name)
        return self[name]

    def asDict(self) -> dict[str, Any]:
        return dict(zip(self._names, self, strict=True))


def _decode(given: Any, of: Type) -> Any:
    kind, parts = of
    if given is None:
        return None
    if kind == "array":
        return [_decode(item, parts[0][1]) for item in given]
    if kind == "map":
        return {_decode(key, parts[0][1]): _decode(value, parts[1][1]) for key, value in given}
    if kind == "struct":
        row = Row(_decode(item, part) for item, (_, part) in zip(given, parts, strict=True))
        row._names = [name for name, _ in parts]
        return row
    return _READERS[kind](given)


def _encode(value: Any, of: Type) -> Any:
    kind, parts = of
    match kind, value:
        case _, None:
            return None
        case "string", _:
            return str(value).encode(errors="replace").decode()
        case "boolean", bool():
            return str(value)
        case _, Integral() if kind in _WHOLE:
            return str(int(value))
        case "float" | "double" | "decimal", Real() | Decimal() if not isinstance(value, bool):
            return str(value)
        case "binary", bytes() | bytearray():
            return value.hex()
        case "date", date():
            return str(value.toordinal() - _EPOCH.toordinal())
        case "timestamp" | "timestamp_ntz", datetime():
            return str((value - (_EPOCH.replace(tzinfo=UTC) if value.tzinfo else _EPOCH)) // _MICROSECOND)
        case "interval", timedelta():
            return str(value // _MICROSECOND)
        case "array", list() | tuple():
            return [_encode(item, parts[0][1]) for item in value]
        case "map", Mapping():
            return [[_encode(key, parts[0][1]), _encode(item, parts[1][1])] for key, item in value.items()]
        case "struct", Mapping():
            return [_encode(value.get(name), part) for name, part in parts]
        case "struct", list() | tuple() if len(value) == len(parts):
            return [_encode(item, part) for item, (_, part) in zip(value, parts, strict=True)]
    raise TypeError(f"it gave a value of the type {type(value).__name__} in the place of {kind.upper()}")


def _compile(name: str, body: str, parameters: Type) -> Any:
    module = ast.parse("def function(): pass")
    function: Any = module.body[0]
    function.args.args = [ast.arg(each) for each, _ in parameters[1]]
    text = textwrap.dedent(body)
    function.body = ast.parse(text.lstrip(" "), name).body or function.body
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(ast.fix_missing_locations(module), name, "exec"), names)
    return names["function"]


def _failure(error: BaseException, name: str) -> str:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == name]
    place = f" (line {lines[-1]} of its body)" if lines else ""
    return f"{type(error).__name__}: {error}{place}".encode(errors="replace").decode()


def main() -> None:
    line = socket.socket(fileno=os.dup(0)).makefile("rwb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    definition: dict[str, Any] = {}
    function: Any = None
    while head := line.read(4):
        request = json.loads(line.read(struct.unpack("<I", head)[0]))
        reply: Any = []
        try:
            if function is None:
                definition = request
                function = _compile(request["name"], request["body"], request["parameters"])
            else:
                calls = (_decode(call, definition["parameters"]) for call in request)
                reply = [_encode(function(*call), definition["returns"]) for call in calls]
        except BaseException as error:
            reply = _failure(error, definition["name"])
        data = json.dumps(reply).encode()
        line.write(struct.pack("<I", len(data)) + data)
        line.flush()


if __name__ == "__main__":
    main()
