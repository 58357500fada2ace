"""Times the SQL benchmark's queries in local Spark, and prints each one's answer and seconds as JSON."""

import json
import os
import sys
import time
from typing import Any

from pyspark.sql import SparkSession

from bench.sql_workload import QUERIES, tables


def main(rows: int, folder: str) -> None:
    settings: dict[str, Any] = {
        "spark.driver.memory": "4g",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": os.cpu_count(),
        "spark.sql.warehouse.dir": folder,
        "spark.ui.enabled": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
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


main(int(sys.argv[1]), sys.argv[2])
