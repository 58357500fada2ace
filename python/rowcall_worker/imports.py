"""Makes the usual ways to reach `spark` and `dbutils` from a module, script or wheel lead to the attempt's own,
and fits PySpark, Matplotlib, Databricks' SDK and what a replay depends on to Rowcall as they are loaded."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from rowcall_worker import cluster, debugging, delta_import, display, runtime, sdk, spark
from rowcall_worker.dbutils import dbutils
from rowcall_worker.replay import chance, clocks, lanes


def _connect() -> dict[str, Any]:
    from rowcall_worker import connect

    return {"DatabricksSession": connect.DatabricksSession}


_PROVIDED: dict[str, Callable[[], dict[str, Any]]] = {
    "databricks.sdk.runtime": lambda: runtime.names() | sdk.NO_RUNTIME_CREDENTIALS,
    "databricks.connect": _connect,
    "databricks.connect.session": _connect,
    "pyspark.dbutils": lambda: {"DBUtils": lambda spark=None: dbutils},
}


_Adjustments = dict[str, Callable[[ModuleType], None]]
_EVERYWHERE: _Adjustments = {
    "pyspark": lambda module: spark.take_over(),
    "pyspark.core.context": runtime.refuse_spark_contexts,
    "databricks.sdk": sdk.share_dbutils,
    "databricks.sdk.config": sdk.redirect,
}
_IN_JOBS: _Adjustments = {
    "matplotlib": display.choose_backend,
    "pdb": debugging.take_over,
    "datetime": clocks.follow_dates,
    "uuid": chance.follow_uuids,
    "random": chance.follow_generator,
    "numpy.random": chance.follow_generator,
    **lanes.FOLLOWED,
}
_adjusted: _Adjustments = {}


class _AdjustingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _adjusted[module.__name__](module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in _PROVIDED:
            is_package = name == "databricks.connect"
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]  # importlib.abc is slow.
        if name == "time_machine" and "datetime" in _adjusted:
            clocks.uninstall()
        if name == "delta" and not cluster.is_chosen():
            return delta_import.find_spec()
        spec = PathFinder.find_spec(name, path) if name in _adjusted or name == "databricks" else None
        if spec is None and name in ("databricks", "databricks.sdk"):
            return ModuleSpec(name, None, is_package=True)
        if spec is not None and name in _adjusted and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _AdjustingLoader(name, spec.loader.path)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_PROVIDED[module.__name__]())


def install(adjustments: _Adjustments = _IN_JOBS) -> None:
    _adjusted.update(_EVERYWHERE, **adjustments)
    sys.meta_path.insert(0, _Finder())
