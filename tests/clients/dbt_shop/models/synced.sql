{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns', tblproperties={'delta.columnMapping.mode': 'name'}) }}
select id, {{ 'day' if var('wide', false) else 'amount' }} from {{ ref('orders') }}
