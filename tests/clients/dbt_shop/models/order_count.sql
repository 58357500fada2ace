{{ config(materialized='materialized_view') }}
select count(*) n from {{ ref('orders') }}
