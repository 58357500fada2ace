"""The Connect session, on a channel that calls `Server` directly."""

import atexit
from collections.abc import Callable
from typing import Any, NoReturn

import pyarrow as pa
from pyspark.sql.connect import functions
from pyspark.sql.connect.client import ChannelBuilder
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.types import LongType, StructField, StructType

from rowcall_worker import spark
from rowcall_worker.spark import errors, relations, server, warehouse


class _Channel:
    """The part of grpc.Channel that a stub uses. Messages are handed over as they are."""

    def __init__(self) -> None:
        self._server = server.Server()

    def _method(self, path: str, **codecs: object) -> Callable[..., Any]:
        name = path.rpartition("/")[2]

        def call(request: Any, **options: object) -> Any:
            if not hasattr(self._server, name):
                raise errors.unsupported(f"the Spark Connect call {name}")
            return getattr(self._server, name)(request)

        return call

    unary_unary = unary_stream = stream_unary = _method

    def close(self) -> None:
        pass


class _Builder(ChannelBuilder):
    def toChannel(self) -> Any:
        return _Channel()

    @property
    def host(self) -> str:
        return "rowcall"


def session() -> SparkSession:
    with SparkSession._lock:
        current = SparkSession._get_default_session()
        if current is None:
            current = SparkSession(_Builder())  # type: ignore[arg-type]
            current.client.disable_reattachable_execute()  # It needs threads, and this channel cannot break.
            atexit.unregister(current.client._cleanup_ml_cache)
            SparkSession._set_default_and_active_session(current)
        return current


def display(frame: DataFrame) -> None:
    warehouse.display(relations.translate(frame._plan.plan(frame.sparkSession.client)).query)


def _is_empty(frame: DataFrame) -> bool:
    """PySpark's own asks for rows without columns, which SQL cannot give."""
    return not frame.select(functions.lit(1)).take(1)


def _refuse_local_data(*arguments: object, **options: object) -> NoReturn:
    raise errors.unsupported("createDataFrame", "write VALUES in spark.sql")


def rehearse() -> None:
    """Has the parent load what PySpark loads on first use, which every worker would otherwise load again."""
    frame: Any = session().table("t")
    frame.filter(frame["a"] > functions.lit(1)).limit(1)._plan.to_proto(session().client)
    ArrowTableToRowsConversion.convert(pa.table({"a": [1]}), StructType([StructField("a", LongType())]))


DataFrame.display = display  # type: ignore[attr-defined]
DataFrame.isEmpty = _is_empty  # type: ignore[method-assign, assignment]
SparkSession.createDataFrame = _refuse_local_data  # type: ignore[method-assign]
SparkSession.Builder.getOrCreate = spark.get_or_create  # type: ignore[method-assign, assignment]
