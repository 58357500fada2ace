import sys


def display(*values: object, **options: object) -> None:
    """Shows a Spark DataFrame as a table, and anything else as text. The options only steer Databricks' editor."""
    frames = sys.modules.get("pyspark.sql.connect.dataframe")
    for value in values:
        if frames is not None and isinstance(value, frames.DataFrame):
            from rowcall_worker.spark import client

            client.display(value)
        else:
            print(repr(value))
