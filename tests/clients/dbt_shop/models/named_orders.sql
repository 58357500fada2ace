{{ config(materialized='view', grants={'select': var('readers', [])}) }}
select id, name, amount from {{ ref('order_lines') }}
