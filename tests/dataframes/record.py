"""Runs the cases on Apache Spark. With Java 17 or 21 on PATH: TZ=UTC ./dev exec python tests/dataframes/record.py"""

import json
from pathlib import Path

from cases import answers
from pyspark.sql import SparkSession

settings = {"spark.ui.enabled": "false", "spark.connect.grpc.binding.address": "127.0.0.1"}
spark = SparkSession.builder.remote("local[1]").config(map=settings).getOrCreate()
text = json.dumps(answers(spark), ensure_ascii=False, indent=1)
Path(__file__).with_name("recorded.json").write_text(text + "\n", encoding="utf-8")
spark.stop()
