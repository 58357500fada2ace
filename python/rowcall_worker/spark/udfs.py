"""Python and pandas UDFs as functions of the SQL session, which calls them back in this process."""

import hashlib
from collections.abc import Sequence

from pyspark.sql.connect import proto
from pyspark.sql.connect.types import proto_schema_to_pyspark_data_type
from pyspark.sql.types import DataType
from pyspark.util import PythonEvalType

from rowcall_worker.spark import errors, remembered, settings, sql, types, udf_calls, udf_kinds, warehouse
from rowcall_worker.spark.sql import Sql
from rowcall_worker.spark.udf_kinds import Definition

_BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
_CASTS_SAFELY = "spark.sql.execution.pandas.convertToArrowArraySafely"
_lent: set[str] = set()


def call(function: proto.CommonInlineUserDefinedFunction, arguments: Sequence[Sql]) -> Sql:
    if function.python_udf.eval_type in udf_kinds.TABLES:
        raise errors.unsupported("a UDF that gives a table, as a column", "Call applyInPandas or mapInPandas.")
    return _call(function, arguments, *_define(function))


def table_call(
    function: proto.CommonInlineUserDefinedFunction, arguments: Sequence[Sql], names: Sequence[str], keys: int
) -> Sql:
    """An aggregate that gives an array of rows. It takes a row's number, the keys and the columns, which have names."""
    return _call(function, arguments, *_define(function, tuple(names), keys))


def _call(
    function: proto.CommonInlineUserDefinedFunction, arguments: Sequence[Sql], key: str, definition: Definition
) -> Sql:
    name = f"__rowcall_udf_{key}"
    if name not in _lent:
        _send_definition(name, function, key, definition)
        _lent.add(name)
    return sql.name(name), "(", sql.joined(arguments), ")"


def register(function: proto.CommonInlineUserDefinedFunction) -> None:
    remembered.forget()
    _send_definition(function.function_name, function, *_define(function))


def forget_session() -> None:
    _lent.clear()


def result_type(function: proto.CommonInlineUserDefinedFunction) -> DataType:
    return proto_schema_to_pyspark_data_type(function.python_udf.output_type)


def _define(
    function: proto.CommonInlineUserDefinedFunction, names: tuple[str, ...] = (), keys: int = 0
) -> tuple[str, Definition]:
    if not function.HasField("python_udf"):
        raise errors.unsupported("a Java or Scala UDF")
    kind = function.python_udf.eval_type
    if kind not in (*udf_kinds.SCALARS, *udf_kinds.AGGREGATES, *udf_kinds.TABLES):
        name = next((name for name, number in vars(PythonEvalType).items() if number == kind), kind)
        raise errors.unsupported(f"a UDF of the kind {name}")
    found = settings.values([_BATCH_ROWS, _CASTS_SAFELY])
    batch_rows, casts_safely = int(found[_BATCH_ROWS] or 10_000), (found[_CASTS_SAFELY] or "true").lower() == "true"
    details = function.function_name, kind, names, keys, batch_rows if batch_rows > 0 else 2**31, casts_safely
    pickled = function.python_udf.command
    key = hashlib.sha256(repr((details, function.deterministic)).encode() + pickled).hexdigest()[:32]
    return key, Definition(*details, pickled)


def _send_definition(
    name: str, function: proto.CommonInlineUserDefinedFunction, key: str, definition: Definition
) -> None:
    gives_table = definition.eval_type in udf_kinds.TABLES
    udf_calls.calls().definitions[key] = definition
    warehouse.register(
        "function",
        name=name,
        key=key,
        shown_name=function.function_name,
        returns=types.to_sql(udf_kinds.result_type(definition.eval_type, result_type(function))),
        is_deterministic=function.deterministic or gives_table,
        is_aggregate=definition.eval_type not in udf_kinds.SCALARS,
    )
