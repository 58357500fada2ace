# Recomputes a daily total for each day in a range. A notebook lists the days as a task value.
bundle:
  name: backfill

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    backfill:
      name: Backfill daily rainfall
      parameters:
        - name: first_day
          default: "2026-02-26"
        - name: last_day
          default: "2026-03-03"
      tasks:
        - task_key: list_days
          notebook_task:
            notebook_path: list_days.py
        - task_key: each_day
          depends_on:
            - task_key: list_days
          for_each_task:
            inputs: "{{tasks.list_days.values.days}}"
            concurrency: 4
            task:
              task_key: total_one_day
              max_retries: 1
              sql_task:
                warehouse_id: ${var.warehouse_id}
                file:
                  path: total_one_day.sql
                parameters:
                  day: "{{input}}"
