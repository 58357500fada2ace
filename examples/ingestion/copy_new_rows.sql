DECLARE since TIMESTAMP;
SET VAR since = (SELECT watermark FROM config.sources WHERE table_name = :table_name);

MERGE INTO IDENTIFIER('bronze.' || :table_name) AS copied
USING (SELECT * FROM IDENTIFIER('landing.' || :table_name) WHERE changed_at > since) AS fresh
ON copied.id = fresh.id
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *;
