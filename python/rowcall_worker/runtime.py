"""The names that a notebook has without an import, and that `databricks.sdk.runtime` gives to other code."""

from types import ModuleType
from typing import Any, NoReturn

from rowcall_worker import failures, spark
from rowcall_worker.dbutils import dbutils
from rowcall_worker.display import display, displayHTML

replaced: dict[str, Any] = {}  # Outside a job.


def _refuse_context(*arguments: Any, **options: Any) -> NoReturn:
    raise failures.unsupported("the SparkContext of a JVM", "use spark.sparkContext, or DataFrames")


class _SparkContext:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name.startswith("_repr_"):
            raise AttributeError(name)
        return getattr(spark.session().sparkContext, name)


class _SqlContext:
    def __getattr__(self, name: str) -> Any:
        return spark.session() if name == "sparkSession" else getattr(spark.session(), name)


def _udf(*arguments: Any, **options: Any) -> Any:
    from pyspark.sql.functions import udf

    return udf(*arguments, **options)


def names() -> dict[str, Any]:
    return {
        "spark": spark.for_globals(),
        "dbutils": dbutils,
        "display": display,
        "displayHTML": displayHTML,
        "getArgument": dbutils.widgets.getArgument,
        "sc": _SparkContext(),
        "sqlContext": _SqlContext(),
        "sql": lambda *arguments, **options: spark.session().sql(*arguments, **options),
        "table": lambda name: spark.session().table(name),
        "udf": _udf,
        **replaced,
    }


def refuse_spark_contexts(context: ModuleType) -> None:
    """Making one would start a JVM, with other tables."""
    context.SparkContext.__init__ = _refuse_context
