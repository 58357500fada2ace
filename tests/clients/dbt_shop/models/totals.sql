{{ config(materialized='table', grants={'select': var('readers', [])}, tblproperties={'team': 'sales'}, liquid_clustered_by='name') }}
select name, sum(amount) as total from {{ ref('named_orders') }} group by name
