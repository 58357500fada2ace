# For each row of a control table: Auto Loader takes new files to bronze, and a stream merges bronze into silver.
bundle:
  name: streams

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    load_new_files:
      name: Load new files into bronze and silver
      parameters:
        - name: landing
          default: /Volumes/workspace/raw/landing
        - name: checkpoints
          default: /Volumes/workspace/raw/checkpoints
      tasks:
        - task_key: read_feeds
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: read_feeds.sql
        - task_key: each_feed
          depends_on:
            - task_key: read_feeds
          for_each_task:
            inputs: "{{tasks.read_feeds.output.rows}}"
            concurrency: 2
            task:
              task_key: load
              max_retries: 1 # A new column stops Auto Loader once.
              notebook_task:
                notebook_path: load.py
                base_parameters:
                  name: "{{input.name}}"
                  format: "{{input.format}}"
                  key: "{{input.key}}"
                  hints: "{{input.hints}}"
