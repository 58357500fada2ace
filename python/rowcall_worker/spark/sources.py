"""Where a DataFrame begins: a query, a table, a range, or rows from Python."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql.connect import proto
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from rowcall_worker import link
from rowcall_worker.spark import (
    databases,
    ddl,
    errors,
    files,
    frame,
    literals,
    local_data,
    reading,
    sql,
    types,
    versions,
    warehouse,
)
from rowcall_worker.spark.expressions import Expressions
from rowcall_worker.spark.frame import Column, Frame
from rowcall_worker.spark.scope import Scope
from rowcall_worker.spark.sql import Sql, Value
from rowcall_worker.spark.streaming import sources as stream_sources


def statement(node: proto.SQL) -> Sql:
    """The text as it was written, with its own markers where that can be, for the sake of errors."""
    named, positional = _arguments(node)
    if all(isinstance(each, Value) for each in (*named.values(), *positional)):
        return sql.Written(node.query, named, tuple(positional))  # type: ignore[arg-type]
    return _with_values(node.query, named, positional)


def enclosable(node: proto.SQL) -> Sql:
    """With our own markers, since another query in the same DataFrame may use the same names."""
    named, positional = _arguments(node)
    return _with_values(warehouse.enclosable(node.query).text, named, positional)


def _arguments(node: proto.SQL) -> tuple[dict[str, Sql], list[Sql]]:
    named = {name: _argument(value) for name, value in node.named_arguments.items()}
    return named, [_argument(value) for value in node.pos_arguments]


def _argument(value: proto.Expression) -> Sql:
    if value.HasField("literal"):
        return literals.to_sql(value.literal, is_argument=True)
    return Expressions(Scope()).translate(value)


def _with_values(text: str, named: dict[str, Sql], positional: Sequence[Sql]) -> Sql:
    if not named and not positional:
        return sql.Written(text)
    parts: list[str] = link.request("sql.markers", text=text)
    remaining = iter(positional)
    values = [next(remaining, "?") if name == "?" else named.get(name, f":{sql.name(name)}") for name in parts[1::2]]
    return tuple(part for pair in zip(map(sql.Written, parts[::2]), [*values, ()], strict=True) for part in pair)


def query(node: proto.SQL) -> Frame:
    return frame.of_query(enclosable(node))


def table(name: str, options: files.Options | None = None) -> Frame:
    name, source = versions.source(name, options or files.Options({}))
    query = "SELECT * FROM ", source
    columns = frame.describe(query)
    qualifier = tuple(sql.name_parts(name))
    return Frame(query, [Column(column, qualifier) for column, _ in columns])


def read(node: Any) -> Frame:
    if node.is_streaming:
        return stream_sources.read(node)
    if node.HasField("named_table"):
        return table(node.named_table.unparsed_identifier, files.Options(node.named_table.options))
    source = node.data_source
    if databases.is_database(source.format):
        return databases.read(source)
    if not files.is_delta(source.format):
        return reading.read(source)
    if source.schema:
        raise errors.exception("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table has its own schema.")
    options = files.Options(source.options)
    return table(versions.named_by_path(source.paths, options), options)


def numbers(node: Any) -> Frame:
    return Frame(f"SELECT id FROM range({node.start}, {node.end}, {node.step})", [Column("id", is_nullable=False)])


def table_function(node: Any) -> Frame:
    arguments = sql.joined(map(Expressions(Scope()).translate, node.arguments))
    call = sql.path(*sql.name_parts(node.function_name)), "(", arguments, ")"
    return frame.of_query(("SELECT * FROM ", call))


def local_rows(node: Any) -> Frame:
    rows = pa.ipc.open_stream(node.data).read_all() if node.HasField("data") else None
    schema: Any = StructType() if rows is None else from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)
    if node.HasField("schema"):
        schema = types.from_json(node.schema) if node.schema.startswith("{") else ddl.parse(node.schema)
    return of_rows(rows, schema if isinstance(schema, StructType) else StructType().add("value", schema))


def of_rows(rows: pa.Table | None, schema: StructType) -> Frame:
    if not schema.fields:
        return frame.without_columns(0 if rows is None else rows.num_rows)
    if rows is not None:
        return frame.of_schema(local_data.query(rows, schema), schema)
    nulls = ", ".join(f"CAST(NULL AS {types.to_sql(each.dataType)})" for each in schema)
    return frame.of_schema(f"SELECT {nulls} WHERE false", schema)
