"""`spark`: PySpark's own Connect client, answered in this process. Importing this module does not load PySpark.

client → results or server → relations and expressions (a plan becomes SQL) → warehouse (the owner runs it) → arrow
"""

import contextlib
import functools
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from rowcall_worker import cluster
from rowcall_worker.failures import TaskError

before_builder: Callable[[], None] = lambda: None  # noqa: E731 - outside a job, it replaces a session that was lost.


@functools.cache
def _backend() -> Any:
    """The module that makes sessions: on a cluster, or on the embedded warehouse."""
    import pyspark  # noqa: F401 - first, since loading it calls `take_over`, which comes back here.

    if cluster.is_chosen():
        backend = cluster.notebook_side()
    else:
        from rowcall_worker.spark import client

        backend = client
    backend.SparkSession.Builder.getOrCreate = _get_or_create
    return backend


def session() -> Any:
    try:
        backend = _backend()
    except ImportError as error:
        message = f"spark needs PySpark 4 with its Connect client, and {sys.executable} cannot load it: {error}"
        raise ImportError(message) from None
    return backend.session()


def take_over() -> None:
    """Runs once PySpark is imported, so that no code starts a Spark of its own, with other tables."""
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    sys.modules["pyspark.sql.session"].SparkSession.Builder.getOrCreate = _get_or_create
    with contextlib.suppress(ImportError):  # It is raised again if the code asks for a session.
        _backend() if cluster.is_chosen() else session()


def _get_or_create(builder: Any) -> Any:
    from pyspark.errors import AnalysisException

    before_builder()
    spark = session()
    for key, value in builder._options.items():
        if key == "spark.remote":
            raise TaskError("UNSUPPORTED_FEATURE", "a task cannot connect to another Spark with builder.remote")
        try:
            spark.conf.set(key, value)
        except AnalysisException:
            if not cluster.is_chosen():
                raise
            warnings.warn(f"{key} is fixed when the cluster starts, and stays as it is", stacklevel=2)
    return spark


def preload() -> None:
    """For the parent. Whatever goes wrong here happens again in the worker, where the user sees it."""
    if cluster.is_chosen():
        cluster.preload()
        return
    with contextlib.suppress(Exception):
        session()
        _backend().rehearse()


class _LazySession:
    def __getattr__(self, name: str) -> Any:
        return getattr(session(), name)

    def __dir__(self) -> list[str]:
        return dir(session())


def for_globals() -> Any:
    if "pyspark" in sys.modules:
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"  # A worker has replaced the parent's variables.
    is_loaded = f"{__name__}.client" in sys.modules or f"{cluster.__name__}.notebook" in sys.modules
    return session() if is_loaded else _LazySession()
