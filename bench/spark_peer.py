"""Times the SQL benchmark's queries in local Spark, and prints each one's answer and seconds as JSON."""

import json
import os
import sys
import time
from typing import Any

from pyspark.sql import SparkSession

from bench.sql_workload import QUERIES, tables


def local_spark(folder: str) -> SparkSession:
    settings: dict[str, Any] = {
        "spark.driver.memory": "4g",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": os.cpu_count(),
        "spark.sql.warehouse.dir": folder,
        "spark.ui.enabled": "false",
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def main(rows: int, folder: str) -> None:
    spark = local_spark(folder)
    for table in tables(rows):
        spark.sql(table.databricks)
    results = {}
    for name, query in QUERIES.items():
        spark.sql(query.databricks).collect()  # Warms up.
        start = time.perf_counter()
        answer = spark.sql(query.databricks).collect()[0][0]
        results[name] = answer, time.perf_counter() - start
    spark.stop()
    print(json.dumps(results))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
