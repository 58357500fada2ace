"""Schemas that are given as text, such as "id INT, name STRING". The SQL front end reads the types."""

import contextlib
import functools
import re

from pyspark.errors import ParseException
from pyspark.sql.types import DataType, StructType

from rowcall_worker.spark import sql, types, warehouse

# Names, strings and comments are whole tokens, so that their commas and words count for nothing.
_TOKEN = re.compile(r"""(?is)(NOT\s+NULL\b)|`[^`]*`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[^\n]*|/\*.*?\*/|\w+|\S""")


@functools.lru_cache
def parse(text: str) -> DataType:
    # SQL's types always allow NULL.
    written = warehouse.enclosable(_TOKEN.sub(lambda token: "" if token[1] else token[0], text))
    with contextlib.suppress(ParseException):
        return _type(written)
    schema = _type("STRUCT<", written, ">")
    assert isinstance(schema, StructType)
    for each, is_nullable in zip(schema, _nullable_fields(text), strict=True):
        each.nullable = is_nullable
    return schema


def of_schema(schema: DataType) -> str:
    assert isinstance(schema, StructType)
    names = (
        each.name if re.fullmatch(r"[A-Za-z_]\w*", each.name, re.ASCII) else sql.name(each.name) for each in schema
    )
    kinds = (types.to_sql(each.dataType) + ("" if each.nullable else " NOT NULL") for each in schema)
    return ",".join(f"{name} {kind}" for name, kind in zip(names, kinds, strict=True))


def _type(*text: sql.Sql) -> DataType:
    return warehouse.constant_schema(("SELECT CAST(NULL AS ", text, ")"))[0].dataType


def _nullable_fields(text: str) -> list[bool]:
    fields, depth = [True], 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "<")) - (token[0] in (")", ">"))
        if depth == 0 and token[0] == ",":
            fields.append(True)
        elif depth == 0 and token[1]:
            fields[-1] = False
    return fields
