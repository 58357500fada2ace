# One report for each market in config.markets, first as a notebook and then as a query.
bundle:
  name: markets

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    markets_notebook:
      name: Market sales (notebook)
      tasks:
        - &read_markets
          task_key: read_markets
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: read_markets.sql
        - task_key: each_market
          depends_on:
            - task_key: read_markets
          for_each_task:
            inputs: "{{tasks.read_markets.output.rows}}"
            concurrency: 2
            task:
              task_key: market_sales
              notebook_task:
                notebook_path: market_sales.py
                base_parameters: &row
                  market: "{{input.market}}"
                  currency: "{{input.currency}}"

    markets_query:
      name: Market sales (query)
      tasks:
        - *read_markets
        - task_key: each_market
          depends_on:
            - task_key: read_markets
          for_each_task:
            inputs: "{{tasks.read_markets.output.rows}}"
            concurrency: 2
            task:
              task_key: market_sales
              sql_task:
                warehouse_id: ${var.warehouse_id}
                file:
                  path: market_sales.sql
                parameters: *row
