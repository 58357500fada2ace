"""The frames that only a stream has. The warehouse checks the options, and which steps a stream may take."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql.connect import proto

from rowcall_worker.spark import errors, files, frame, reading, settings, sql, warehouse
from rowcall_worker.spark.frame import Column, Frame
from rowcall_worker.spark.sql import Sql, Value

_INFERS, _IGNORES_MISSING = "spark.sql.streaming.schemaInference", "spark.sql.files.ignoreMissingFiles"
_FOLDERS = ("cloudFiles.schemaLocation", "cloudFiles.cleanSource.moveDestination", "sourceArchiveDir")
_FORMATS = ("cloudfiles", "csv", "json", "parquet", "text", "binaryfile", "xml", "orc")
_state = {"has_read": False}  # Until then, no DataFrame need be asked whether it is a stream.


def read(node: proto.Read) -> Frame:
    _state["has_read"] = True
    if node.HasField("named_table"):
        return _table(node.named_table.unparsed_identifier, files.Options(node.named_table.options))
    source = node.data_source
    if source.format.lower() in _FORMATS:
        return _files(source)
    if not files.is_delta(source.format):
        raise errors.unsupported(f"a stream from {source.format}", "Rowcall streams from files and Delta tables.")
    if source.schema:
        raise errors.exception("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table has its own schema.")
    options = files.Options(source.options)
    named = options.take("path")
    return _table(files.delta_name(source.paths[0] if source.paths else named), options)


def _table(name: str, options: files.Options) -> Frame:
    pairs = [(Value(key), " = ", Value(value)) for key, value in options.items()]
    query = "SELECT * FROM STREAM ", sql.identifier(name), (" WITH (", sql.joined(pairs), ")") if pairs else ()
    return frame.of_query(query, sql.name_parts(name))


def _files(source: proto.Read.DataSource) -> Frame:
    is_loader = source.format.lower() == "cloudfiles"
    options, paths = reading.options_and_paths(source, source.format.lower())
    for name in _FOLDERS:
        if path := options.get(name):
            options.put(name, files.absolute(path))
    found = {key: (value or "").lower() for key, value in settings.values([_INFERS, _IGNORES_MISSING]).items()}
    if found[_IGNORES_MISSING] == "true" and options.get("ignoreMissingFiles") is None:
        options.put("ignoreMissingFiles", "true")
    if found[_INFERS] == "true" and not is_loader:
        options.put("__rowcall_may_infer", "true")
    columns = warehouse.describe(("SELECT * FROM STREAM ", reading.call(options, paths))) or []
    if not is_loader:  # Auto Loader keeps its own.
        options.put("schema", reading.schema_text(columns, options))
        options.put("__rowcall_has_all_columns", "true")
    shown = [*(Column(name) for name, _ in columns), Column("_metadata", is_hidden=True)]
    return Frame(("SELECT *, _metadata FROM STREAM ", reading.call(options, paths)), shown)


def is_streaming(rows: Frame) -> bool:
    query = rows.standalone(rows.body)
    return bool(warehouse.value(("SELECT * FROM __rowcall_is_streaming((", query, "))")))


def is_known_stream(rows: Frame) -> bool:
    """It misses a stream that only SQL has made."""
    return _state["has_read"] and not frame.enclosing() and is_streaming(rows)


def _marked(function: str, below: Frame, arguments: Sequence[int] = ()) -> Frame:
    rows: Sql = below.standalone("SELECT ", sql.joined(each.value for each in below.outputs), " FROM ", below.source())
    listed = "".join(f", {each}" for each in arguments)
    return Frame((f"SELECT * FROM {function}((", rows, f"){listed})"), below.columns, origins=below.origins)


def with_watermark(node: Any, below: Frame) -> Frame:
    """It matters only to steps that are refused with it."""
    [(_, kind)] = below.describe(sql.path(*sql.name_parts(node.event_time)))
    if not kind.upper().startswith(("TIMESTAMP", "STRUCT")):
        message = f"The event time `{node.event_time}` has the type {kind}, and must be a TIMESTAMP."
        raise errors.exception("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE", message)
    return _marked("__rowcall_watermarked", below)


def first_rows(below: Frame, keys: Sequence[int]) -> Frame:
    """Of each key, in all batches."""
    return _marked("__rowcall_first_rows", below, keys)
