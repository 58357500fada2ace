INSERT OVERWRITE billing.bills SELECT customer_id, amount FROM billing.drafts
