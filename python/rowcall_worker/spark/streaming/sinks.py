"""Where a stream's batches go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession

from rowcall_worker.replay import lanes
from rowcall_worker.spark import errors, files, frame, local_data, show, sql, warehouse, writing
from rowcall_worker.spark.sql import Sql

# They belong to the reader. Spark ignores them on the writer, where people often repeat them.
_OF_READERS = ("ignoreChanges", "ignoreDeletes", "skipChangeCommits", "maxFilesPerTrigger", "maxBytesPerTrigger")
_Start = proto.WriteStreamOperationStart


@dataclass(frozen=True)
class Batch:
    stream_id: str
    number: int  # Before the first, -1 gives the columns.
    query: str


@dataclass
class Sink:
    shown: str
    description: str  # As Spark's progress has it.
    write: Callable[[Batch], object]
    prepare: Callable[[Batch], object] = lambda _: None
    table: Sequence[str] = ()
    folder: str = ""
    runs_first: bool = False  # The stream ends before its start returns.


class FunctionError(Exception):
    """The function of foreachBatch has raised its cause."""


def of_function(function: Callable[..., object], session: SparkSession) -> Sink:
    def write(batch: Batch) -> None:
        rows = session.sql(batch.query)
        try:
            function(rows, batch.number)
        except BaseException as error:
            raise FunctionError from error

    return Sink("foreachBatch", "ForeachBatchSink", write)


def of_format(start: _Start, options: files.Options, mode: str, name: str | None) -> Sink:
    kind = start.format.lower()
    options.ignore(*_OF_READERS, *(key for key, _ in options.items() if key.lower().startswith("cloudfiles.")))
    if kind == "memory":
        return _memory(name, mode)
    if kind == "console":
        return _console(options)
    if kind == "noop":
        return Sink("noop", "noop-table", lambda batch: warehouse.fetch(f"SELECT count(*) FROM ({batch.query})"))
    is_delta = files.is_delta(kind)
    if not is_delta and (start.HasField("table_name") or kind not in ("parquet", "json", "csv", "text")):
        raise errors.unsupported(f"a stream to {'a table in ' if start.table_name else ''}the format {kind}")
    if mode == "update" or (mode == "complete" and not is_delta):
        message = f"The format {kind or 'delta'} does not support the output mode {mode}."
        raise errors.exception("DELTA_UNSUPPORTED_OUTPUT_MODE" if is_delta else "STREAMING_OUTPUT_MODE", message)
    layout = writing.layout_of(start.partitioning_column_names, start.clustering_column_names)
    if start.HasField("table_name"):
        return _table(_full_name(start.table_name), layout, options, mode, is_path=False)
    named = options.take("path")
    path = files.absolute(start.path or named)
    return _table(path, layout, options, mode, is_path=True) if is_delta else _files(path, kind, layout, options)


def _full_name(name: str) -> str:
    """It must mean the same table in each run."""
    parts = sql.name_parts(name)
    if len(parts) < 3 and "/" not in parts[-1]:
        parts[:0] = warehouse.value("SELECT array(current_catalog(), current_schema())")[: 3 - len(parts)]
    return ".".join(part.lower() if part.isidentifier() and part.isascii() else sql.name(part) for part in parts)


def _table(shown: str, layout: Sql, options: files.Options, mode: str, is_path: bool) -> Sink:
    name = files.delta_name(shown) if is_path else shown
    options.ignore("txnAppId", "txnVersion", "mode", "partitionOverwriteMode")
    given = dict(options.items())

    def create(batch: Batch) -> None:
        noted = {"queryId": batch.stream_id}
        writing.to_table("CREATE TABLE IF NOT EXISTS", name, layout, files.Options(given), batch.query, noted=noted)

    def write(batch: Batch) -> None:
        noted = {"queryId": batch.stream_id, "txnAppId": batch.stream_id, "txnVersion": str(batch.number)}
        verb = "SAVE OVERWRITE OR CREATE" if mode == "complete" else "SAVE INTO OR CREATE"
        if mode == "complete":
            noted["complete"] = "true"
        each = files.Options(given | {"partitionOverwriteMode": "static"})
        writing.to_table(verb, name, layout, each, batch.query, noted=noted)

    sink = Sink(shown, f"DeltaSink[{shown}]", write, table=sql.name_parts(name))
    if not is_path:
        sink.prepare = create
    return sink


def _files(path: str, kind: str, layout: Sql, options: files.Options) -> Sink:
    given = dict(options.items())

    def write(batch: Batch) -> None:
        named = files.Options(given | {"__rowcall_stream": batch.stream_id, "__rowcall_batch": str(batch.number)})
        writing.to_files(path, kind, "append", layout, named, batch.query)

    return Sink(path, f"FileSink[{path}]", write, folder=path)


def _memory(name: str | None, mode: str) -> Sink:
    if not name:
        raise errors.exception("MISSING_QUERY_NAME", "queryName must be specified for memory sink.")
    parts: list[pa.Table] = []
    starter = lanes.current().stream

    def write(batch: Batch) -> None:
        schema, rows = warehouse.fetch(batch.query)
        parts[:] = [rows] if mode == "complete" else [*parts, rows]
        query, _keeper = local_data.registered(pa.concat_tables(parts), schema)
        view = frame.of_schema(query, schema).query
        statement = "CREATE OR REPLACE TEMPORARY VIEW ", sql.name(name), " AS FRAME ", view
        lanes.in_session_of(starter, lambda: warehouse.execute(statement))

    return Sink(f"the memory table {name}", "MemorySink", write, write)


def _console(options: files.Options) -> Sink:
    count, width = int(options.get("numRows") or 20), 0 if (options.get("truncate") or "").lower() == "false" else 20

    def write(batch: Batch) -> None:
        rule = "-" * 43
        print(f"{rule}\nBatch: {batch.number}\n{rule}\n{show.render(frame.of_query(batch.query), count, width, False)}")

    return Sink("the console", "ConsoleTable", write)
