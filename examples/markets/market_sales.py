# Databricks notebook source
from pyspark.sql.functions import col

# With no defaults, a job that forgets a parameter fails instead of reporting on the wrong market.
market = dbutils.widgets.get("market")
currency = dbutils.widgets.get("currency")

# COMMAND ----------

sales = spark.table("sales.transactions").filter((col("market") == market) & (col("currency_code") == currency))
total = sum(sale.amount for sale in sales.collect())
print(f"{market} sold {total} {currency}")
display(sales)
