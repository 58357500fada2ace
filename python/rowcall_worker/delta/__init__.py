"""What `import delta` gives: Delta Lake's Python API, for the embedded warehouse."""

from .tables import DeltaTable, configure_spark_with_delta_pip

__all__ = ["DeltaTable", "configure_spark_with_delta_pip"]
