{{ config(materialized='incremental', unique_key='id', on_schema_change='fail', contract={'enforced': true}) }}
select id, name from {{ ref('customers') }}
