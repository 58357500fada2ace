"""`sc` and `spark.sparkContext`, as far as they need no JVM, and the places where a session takes an RDD."""

import functools
import json
import os
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from pyspark.sql.connect import functions
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.types import ArrayType, StructType

from rowcall_worker import failures
from rowcall_worker.spark import errors, rdds

# They name or schedule work, and change no answer.
_IDLE = ("setLogLevel", "setJobDescription", "setJobGroup", "addJobTag", "removeJobTag", "clearJobTags")


class SparkContext:
    def __init__(self) -> None:
        self._properties: dict[str, str] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_repr_")):
            raise AttributeError(name)
        if name not in _IDLE:
            raise failures.unsupported(f"the SparkContext (sc.{name})", "it needs a JVM; use DataFrames")
        rdds.note_use("the SparkContext")
        return lambda *arguments, **options: None

    @property
    def defaultParallelism(self) -> int:
        rdds.note_use("the SparkContext")
        return len(os.sched_getaffinity(0))

    def setLocalProperty(self, key: str, value: str) -> None:
        rdds.note_use("the SparkContext")
        self._properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        rdds.note_use("the SparkContext")
        return self._properties.get(key)

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> rdds.Rdd:
        rdds.note_use("the SparkContext")
        elements = rdds.copied(list(c))
        return rdds.Rdd(lambda wanted: rdds.copied(elements))

    def emptyRDD(self) -> rdds.Rdd:
        return self.parallelize([])


def _refuse_json(cause: str) -> NoReturn:
    raise errors.unsupported(f"JSON from an RDD {cause}", "Write it to a file, and read that.")


def _json_of(reader: DataFrameReader, rdd: rdds.Rdd, schema: Any = None, **given: Any) -> Any:
    """Each element is a record, or an array of records."""
    session = reader._client
    reader.options(**{name: value for name, value in given.items() if value is not None})
    options = {
        name: value for name, value in reader._options.items() if name.lower() not in ("multiline", "inferschema")
    }
    texts = (each.decode() if isinstance(each, bytes) else str(each) for each in rdd.collect())
    records = [text for text in map(str.strip, texts) if text]
    strict = options | {"mode": "FAILFAST"}
    declared = (reader if schema is None else reader.schema(schema))._schema
    if declared:
        if options.get("mode", "").upper() == "DROPMALFORMED":
            _refuse_json("in the mode DROPMALFORMED")
        row = session.createDataFrame([], _parsed(declared)).schema
    else:
        row = _inferred(session, records, options)
    text = functions.col("value")
    parsed = functions.when(text.startswith("["), functions.from_json(text, ArrayType(row), strict)).otherwise(
        functions.array(functions.from_json(text, row, options if declared else strict))
    )
    lines = session.createDataFrame([(record,) for record in records], "value STRING")
    return lines.select(functions.inline(parsed)) if row.fields else lines.limit(0).select()


def _parsed(schema: str) -> StructType | str:
    return StructType.fromJson(json.loads(schema)) if schema.startswith("{") else schema


def _inferred(session: SparkSession, records: list[str], options: dict[str, str]) -> StructType:
    """The elements of one array get their common type just as the records of a file do."""
    items = [record[1:-1].strip() if record[0] + record[-1] == "[]" else record for record in records]
    if not any(items):
        return StructType()
    whole = functions.lit("[" + ",".join(filter(None, items)) + "]")
    one = session.range(1)
    typing = {
        name: value for name, value in options.items() if name.lower() not in ("mode", "columnnameofcorruptrecord")
    }
    text = one.select(functions.schema_of_json(whole, typing or None)).collect()[0][0]
    if not text.startswith("ARRAY<STRUCT<") or text == "ARRAY<STRUCT<>>":
        _refuse_json("that is not all objects with fields")
    row: StructType = one.select(functions.from_json(functions.lit("[]"), text)[0].alias("row")).select("row.*").schema
    return row


def _taking_rdds(method: Callable[..., Any], keyword: str, take: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def choose(self: Any, *arguments: Any, **options: Any) -> Any:
        if keyword in options:
            arguments = (options.pop(keyword), *arguments)
        return (take if arguments and isinstance(arguments[0], rdds.Rdd) else method)(self, *arguments, **options)

    return choose


def _frame_of(session: SparkSession, rdd: rdds.Rdd, *arguments: Any, **options: Any) -> Any:
    return session.createDataFrame(rdd.collect(), *arguments, **options)


def install() -> None:
    context = SparkContext()
    SparkSession.sparkContext = property(lambda session: context)  # type: ignore[attr-defined]
    SparkSession.createDataFrame = _taking_rdds(SparkSession.createDataFrame, "data", _frame_of)  # type: ignore[method-assign]
    DataFrameReader.json = _taking_rdds(DataFrameReader.json, "path", _json_of)  # type: ignore[method-assign]
    DataFrame.toJSON = rdds.of_json  # type: ignore[method-assign, assignment]
    DataFrame.rdd = property(rdds.of_rows)  # type: ignore[method-assign, assignment]
