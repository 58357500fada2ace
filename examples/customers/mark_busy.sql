INSERT INTO billing.busy VALUES (CAST(:run_id AS BIGINT))
