"""`spark.read` of files. The warehouse lists and parses them, and refuses the options that it does not know."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql.connect import proto
from pyspark.sql.connect.readwriter import DataFrameReader

from rowcall_worker.spark import files, frame, sql, types, warehouse
from rowcall_worker.spark.frame import Column, Frame
from rowcall_worker.spark.sql import Sql, Value

_ONLY_READ = ("binaryfile", "xml", "excel", "orc")


def read(source: proto.Read.DataSource) -> Frame:
    kind = source.format.lower().removeprefix("com.databricks.spark.")  # Packages that Spark has since taken in.
    kind = kind if kind in _ONLY_READ else files.checked_format(kind)
    options, paths = options_and_paths(source, kind)
    columns = warehouse.describe(("SELECT * FROM ", call(options, paths))) or []
    is_typed_by_position = kind == "excel" or options.is_set("inferSchema")
    is_inferred = kind in ("json", "xml", "orc") or (is_typed_by_position and not options.is_set("mergeSchema"))
    if is_inferred and not source.schema:
        # Inference reads every row, and later steps describe the query many times.
        options.put("schema", schema_text(columns, options))
    shown = [Column(name) for name, _ in columns]
    if any(each.key == "_metadata" for each in shown):
        return frame.of_query(("SELECT * FROM ", call(options, paths)))
    return Frame(("SELECT *, _metadata FROM ", call(options, paths)), [*shown, Column("_metadata", is_hidden=True)])


def options_and_paths(source: proto.Read.DataSource, kind: str) -> tuple[files.Options, list[str]]:
    options = files.Options(source.options)
    named = options.take("path")
    paths = [files.absolute(path) for path in [*source.paths] or [named]]
    for name in ("basePath", "badRecordsPath"):
        if path := options.get(name):
            options.put(name, files.absolute(path))
    options.ignore(enforceSchema="true", ignoreCorruptFiles="false", ignoreMissingFiles="false", wholetext="false")
    options.put("format", kind)
    if source.schema.startswith("{"):
        options.put("schema", types.to_sql(types.from_json(source.schema)))
    elif source.schema:
        options.put("schema", source.schema)
    return options, paths


def schema_text(columns: Sequence[Sequence[str]], options: files.Options) -> str:
    return ", ".join(f"{sql.name(name)} {text}" for name, text in columns if name != options.get("rescuedDataColumn"))


def call(options: files.Options, paths: Sequence[str]) -> Sql:
    settings = sql.joined(Value(text) for pair in options.items() for text in pair)
    return "load_files(map(", settings, "), ", sql.joined(map(Value, paths)), ")"


def _excel(reader: DataFrameReader, path: str | list[str], **options: str | int | bool | None) -> DataFrame:
    """Only Databricks' PySpark has it."""
    if str(options.pop("listSheets", None)).lower() == "true":
        options["operation"] = "listSheets"
    return reader.options(**{name: value for name, value in options.items() if value is not None}).load(path, "excel")


DataFrameReader.excel = _excel  # type: ignore[attr-defined]
