# Copies what is new in each source table, and moves that table's watermark. Each table is a run of a child job.
bundle:
  name: ingestion

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    ingest_all:
      name: Ingest every table
      tasks:
        - task_key: read_sources
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: read_sources.sql
        - task_key: each_source
          depends_on:
            - task_key: read_sources
          for_each_task:
            inputs: "{{tasks.read_sources.output.rows}}"
            concurrency: 4
            task:
              task_key: ingest
              run_job_task:
                job_id: ${resources.jobs.ingest_table.id}
                job_parameters:
                  table_name: "{{input.table_name}}"

    ingest_table:
      name: Ingest one table
      max_concurrent_runs: 4
      parameters:
        - name: table_name
          default: orders
      tasks:
        - task_key: copy_new_rows
          max_retries: 2
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: copy_new_rows.sql
        - task_key: move_watermark
          depends_on:
            - task_key: copy_new_rows
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: move_watermark.sql
