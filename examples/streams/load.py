# Databricks notebook source
from delta.tables import DeltaTable
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

name, kind, key, hints = (dbutils.widgets.get(each) for each in ("name", "format", "key", "hints"))
# Each stream of each row needs a checkpoint of its own.
checkpoints = f"{dbutils.widgets.get('checkpoints')}/{name}"

# COMMAND ----------

files = (
    spark.readStream.format("cloudFiles")
    .option("cloudFiles.format", kind)
    .option("cloudFiles.schemaLocation", f"{checkpoints}/bronze")
    .option("cloudFiles.schemaHints", hints)
    .load(f"{dbutils.widgets.get('landing')}/{name}")
    .withColumn("source_file", F.col("_metadata.file_name"))
)
writer = files.writeStream.option("checkpointLocation", f"{checkpoints}/bronze").option("mergeSchema", "true")
writer.trigger(availableNow=True).toTable(f"bronze.{name}").awaitTermination()

# COMMAND ----------


def merge_latest(batch: DataFrame, _number: int) -> None:
    newest_first = Window.partitionBy(key).orderBy(F.desc("changed_at"))
    latest = batch.withColumn("rank", F.row_number().over(newest_first)).where("rank = 1").drop("rank")
    latest.limit(0).write.mode("ignore").saveAsTable(f"silver.{name}")
    silver = DeltaTable.forName(batch.sparkSession, f"silver.{name}").alias("old")
    merge = silver.merge(latest.alias("new"), F.col(f"old.{key}") == F.col(f"new.{key}")).withSchemaEvolution()
    merge.whenMatchedUpdateAll("new.changed_at > old.changed_at").whenNotMatchedInsertAll().execute()


sound = spark.readStream.table(f"bronze.{name}").where("_rescued_data IS NULL").drop("_rescued_data")
writer = sound.writeStream.foreachBatch(merge_latest).option("checkpointLocation", f"{checkpoints}/silver")
writer.trigger(availableNow=True).start().awaitTermination()
