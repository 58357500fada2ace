{{ config(store_failures=true) }}
select id from {{ ref('orders') }} where amount > {{ var('most', 100) }}
