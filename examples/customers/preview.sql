SELECT customer_id, amount FROM billing.drafts ORDER BY customer_id
