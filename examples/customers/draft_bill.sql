DELETE FROM billing.drafts WHERE customer_id = :customer_id;

INSERT INTO billing.drafts
SELECT customer_id, sum(units) * CAST(:unit_price AS DECIMAL(6, 2))
FROM billing.usage
WHERE customer_id = :customer_id
GROUP BY customer_id;
