"""`spark.read` and `DataFrame.write` for other databases: JDBC, and Databricks' connectors by name."""

import os
import re

from pyspark.sql.connect import proto

from rowcall_worker.spark import ddl, errors, files, frame, sql, types
from rowcall_worker.spark.frame import Column, Frame
from rowcall_worker.spark.sql import Sql, Value

_CONNECTORS = ("postgresql", "mysql", "mariadb", "sqlserver")
_JDBC = ("jdbc", "org.apache.spark.sql.jdbc", "com.microsoft.sqlserver.jdbc.spark")


def is_database(source: str) -> bool:
    return source.lower() in _JDBC + _CONNECTORS


def format_of(source: str) -> str:
    return source.lower() if source.lower() in _CONNECTORS else "jdbc"


def settings(options: files.Options) -> list[tuple[str, str]]:
    """The owner has another working folder, and to SQLite's driver a path is never one in DBFS."""
    if file := re.fullmatch(r"(?i)(jdbc:sqlite:)(?:file:(?://(?=/))?)?([^?]+)(.*)", options.get("url") or ""):
        if file[2] == ":memory:":
            raise errors.unsupported("an SQLite database in memory", "Name a file.")
        path = files.absolute(os.path.abspath(file[2]))  # noqa: PTH100 - a link must stay as it is.
        is_plain = path.startswith("/") and not path.startswith(("/Volumes/", "/dbfs/"))
        options.put("url", f"{file[1]}{'file:' if is_plain else ''}{path}{file[3]}")
    return options.items()


def read(source: proto.Read.DataSource) -> Frame:
    given = sql.joined(Value(text) for pair in settings(files.Options(source.options)) for text in pair)
    arguments = sql.joined([Value(format_of(source.format)), ("map(", given, ")"), *map(Value, source.predicates)])
    call: Sql = "load_remote(", arguments, ")"
    columns = frame.describe(("SELECT * FROM ", call))
    if source.schema:
        wanted = types.from_json(source.schema) if source.schema.startswith("{") else ddl.parse(source.schema)
        if wanted.simpleString() != types.schema_of(columns).simpleString():
            message = "A database gives its own schema. To change its types, give the option customSchema."
            raise errors.exception("DATA_SOURCE_TABLE_SCHEMA_MISMATCH", message)
    # By name, since the table may gain a column before it is read.
    names = [name for name, _ in columns]
    return Frame((f"SELECT {', '.join(map(sql.name, names))} FROM ", call), [Column(name) for name in names])
