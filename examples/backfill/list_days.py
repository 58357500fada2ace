# Databricks notebook source
from datetime import date, timedelta

first = date.fromisoformat(dbutils.widgets.get("first_day"))
last = date.fromisoformat(dbutils.widgets.get("last_day"))
if last < first:
    raise ValueError(f"last_day ({last}) is before first_day ({first})")

days = [str(first + timedelta(days=offset)) for offset in range((last - first).days + 1)]
dbutils.jobs.taskValues.set("days", days)
