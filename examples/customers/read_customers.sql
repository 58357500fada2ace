SELECT customer_id, unit_price FROM config.customers ORDER BY customer_id
