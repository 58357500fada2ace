# Drafts a bill for each customer. A branch publishes or previews them, and a clean-up task runs whatever happens.
bundle:
  name: customers

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own.
    default: local

resources:
  jobs:
    billing:
      name: Bill every customer
      parameters:
        - name: mode
          default: draft
      tasks:
        - task_key: mark_busy
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: mark_busy.sql
            parameters: &run
              run_id: "{{job.run_id}}"
        - task_key: read_customers
          depends_on:
            - task_key: mark_busy
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: read_customers.sql
        - task_key: each_customer
          depends_on:
            - task_key: read_customers
          for_each_task:
            inputs: "{{tasks.read_customers.output.rows}}"
            concurrency: 4
            task:
              task_key: draft_bill
              sql_task:
                warehouse_id: ${var.warehouse_id}
                file:
                  path: draft_bill.sql
                parameters:
                  customer_id: "{{input.customer_id}}"
                  unit_price: "{{input.unit_price}}"
        - task_key: is_final
          depends_on:
            - task_key: each_customer
          condition_task:
            op: EQUAL_TO
            left: "{{job.parameters.mode}}"
            right: final
        - task_key: publish
          depends_on:
            - task_key: is_final
              outcome: "true"
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: publish.sql
        - task_key: preview
          depends_on:
            - task_key: is_final
              outcome: "false"
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: preview.sql
        - task_key: clean_up
          run_if: ALL_DONE
          depends_on:
            - task_key: publish
            - task_key: preview
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: clean_up.sql
            parameters: *run
