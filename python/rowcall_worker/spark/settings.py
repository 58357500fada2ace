"""`spark.conf`. A setting that would change an answer is refused, since the warehouse would not follow it."""

from rowcall_worker.spark import errors

_FIXED = {
    "spark.sql.ansi.enabled": ("true",),
    "spark.sql.caseSensitive": ("false",),
    "spark.sql.session.timeZone": ("Etc/UTC", "UTC", "GMT"),
    "spark.sql.timestampType": ("TIMESTAMP_LTZ",),
    "spark.sql.storeAssignmentPolicy": ("ANSI",),
    "spark.sql.sources.partitionOverwriteMode": ("STATIC",),
    "spark.sql.repl.eagerEval.enabled": ("false",),
    "spark.databricks.delta.schema.autoMerge.enabled": ("false",),
}
# What PySpark's client reads, and acts on by itself.
_DEFAULTS = {
    "spark.connect.session.planCompression.threshold": "-1",
    "spark.connect.session.planCompression.defaultAlgorithm": "NONE",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.execution.pyspark.binaryAsBytes": "true",
    "spark.sql.execution.pandas.structHandlingMode": "legacy",
    "spark.sql.execution.pythonUDF.arrow.enabled": "false",
    "spark.sql.shuffle.partitions": "200",
}
_ONLY_TUNING = tuple(
    f"spark.sql.{prefix}"
    for prefix in (
        "adaptive.",
        "autoBroadcastJoinThreshold",
        "broadcastTimeout",
        "catalog.",
        "catalogImplementation",
        "cbo.",
        "execution.",
        "extensions",
        "files.max",
        "shuffle.",
        "warehouse.dir",
    )
)


class Settings:
    def __init__(self) -> None:
        self._changed: dict[str, str] = {}

    def all(self) -> dict[str, str]:
        return {key: values[0] for key, values in _FIXED.items()} | _DEFAULTS | self._changed

    def set(self, key: str, value: str) -> None:
        if key in _FIXED:
            if value.lower() not in map(str.lower, _FIXED[key]):
                raise errors.unsupported(f"setting {key} to {value}", f"it is always {_FIXED[key][0]}")
        elif key.startswith("spark.sql.") and not key.startswith(_ONLY_TUNING):
            raise errors.unsupported(f"the setting {key}")
        self._changed[key] = value

    def refuse_use_in(self, statement: str) -> None:
        """Spark pastes a setting in the place of ${key}, inside quotes too, where it would pass for text."""
        for key in self._changed:
            if f"${{{key}}}" in statement:
                raise errors.unsupported(f"pasting ${{{key}}} into SQL", "pass the value in spark.sql's args")

    def unset(self, key: str) -> None:
        self._changed.pop(key, None)
