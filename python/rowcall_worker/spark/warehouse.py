"""Requests to the attempt's SQL session, which the owner holds and SQL cells share."""

import json
from typing import Any

import pyarrow as pa
from pyspark.sql.types import StructType

from rowcall_worker import link
from rowcall_worker.spark import arrow, errors, sql, types


def _request(verb: str, statement: sql.Sql) -> tuple[Any, list[bytes]]:
    try:
        return link.exchange(f"sql.{verb}", **sql.script(statement))
    except link.OwnerError as error:
        problem = error.rowcall_problem
    written = (piece.text for piece in sql.pieces(statement) if isinstance(piece, sql.Written))
    caret = problem["caret"] if any(problem["excerpt"] in text for text in written) else ""
    raise errors.exception(problem["code"], problem["message"], problem["hint"], caret)


def enclosable(text: str) -> str:
    """The user's SQL, once it is known to stay inside any parentheses that are put round it."""
    return str(_request("enclose", sql.Written(text))[0])


def describe(statement: sql.Sql) -> list[list[str]] | None:
    """A query's column names and types; None for any other statement."""
    columns: list[list[str]] | None = _request("describe", statement)[0]
    return columns


def execute(statement: sql.Sql) -> dict[str, int] | None:
    """Gives the counts of the rows that it changed, if it has any. None for a script that has a result."""
    counts = _request("execute", statement)[0]
    return None if counts is None else dict(counts)


def display(query: sql.Sql | None) -> None:
    if query is not None:
        _request("display", query)


def schema(query: sql.Sql | None) -> StructType:
    return types.schema_of([] if query is None else describe(query) or [])


def fetch(query: sql.Sql | None) -> tuple[StructType, pa.Table]:
    if query is None:
        return StructType(), pa.table({})
    header, *batches = _request("fetch", query)[1]
    result = json.loads(header)
    columns = types.schema_of(result["columns"])
    return columns, arrow.decode(result["layout"], batches, columns)


def time_zone() -> str:
    return str(fetch("SELECT current_timezone()")[1][0][0].as_py())
