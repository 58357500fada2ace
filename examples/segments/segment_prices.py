# Databricks notebook source
row = {name: dbutils.widgets.get(name) for name in ("property_type", "min_price")}

# COMMAND ----------

summary = spark.sql(
    """
    SELECT property_type, count(*) AS homes, round(avg(base_price), 2) AS mean_price, max(max_guests) AS most_guests
    FROM samples.wanderbricks.properties
    WHERE property_type = :property_type AND base_price >= :min_price
    GROUP BY property_type
    """,
    args=row,
)
display(summary)
