{{ config(materialized='incremental', incremental_strategy='replace_where', incremental_predicates="day >= '2026-01-02'") }}
select id, amount, day from {{ ref('orders') }}
{% if is_incremental() %} where day >= '2026-01-02' {% endif %}
