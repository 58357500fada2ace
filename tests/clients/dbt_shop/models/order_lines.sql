{{ config(materialized='ephemeral') }}
select o.*, c.name from {{ ref('orders') }} o join {{ ref('customers') }} c on c.id = o.customer_id
