# One price summary for each kind of holiday home in config.segments, first as a notebook and then as a query.
bundle:
  name: segments

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    segments_notebook:
      name: Segment prices (notebook)
      tasks:
        - &read_segments
          task_key: read_segments
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: read_segments.sql
        - task_key: each_segment
          depends_on:
            - task_key: read_segments
          for_each_task:
            inputs: "{{tasks.read_segments.output.rows}}"
            concurrency: 2
            task:
              task_key: segment_prices
              notebook_task:
                notebook_path: segment_prices.py
                base_parameters: &row
                  property_type: "{{input.property_type}}"
                  min_price: "{{input.min_price}}"

    segments_query:
      name: Segment prices (query)
      tasks:
        - *read_segments
        - task_key: each_segment
          depends_on:
            - task_key: read_segments
          for_each_task:
            inputs: "{{tasks.read_segments.output.rows}}"
            concurrency: 2
            task:
              task_key: segment_prices
              sql_task:
                warehouse_id: ${var.warehouse_id}
                file:
                  path: segment_prices.sql
                parameters: *row
