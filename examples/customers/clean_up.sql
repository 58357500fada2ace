DELETE FROM billing.busy WHERE run_id = :run_id
