# Databricks notebook source
from delta.tables import DeltaTable
from pyspark.sql import functions as F

source, target, key = (dbutils.widgets.get(name) for name in ("source", "target", "key"))
rows = spark.read.csv(source, header=True, inferSchema=True).withColumn("source_file", F.col("_metadata.file_path"))

# COMMAND ----------

if DeltaTable.isDeltaTable(spark, target):
    merge = DeltaTable.forPath(spark, target).alias("old").merge(rows.alias("new"), F.col(f"old.{key}") == rows[key])
    merge.whenNotMatchedInsertAll().execute()
else:
    rows.write.format("delta").save(target)

# COMMAND ----------

last = DeltaTable.forPath(spark, target).history(1)
written = F.col("operationMetrics.numOutputRows").cast("bigint")
last.select(F.lit(target), "version", "operation", written).write.insertInto("config.lake_loads")
