# Loads each source's files from cloud storage into a Delta folder, and notes what each load did.
bundle:
  name: lake

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    load_lake:
      name: Load every source into the lake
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
            concurrency: 2
            task:
              task_key: load
              notebook_task:
                notebook_path: load.py
                base_parameters:
                  source: "{{input.source}}"
                  target: "{{input.target}}"
                  key: "{{input.key}}"
