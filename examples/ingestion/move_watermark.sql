-- Taken from the copy, so that rows which reached the source meanwhile are not passed over.
UPDATE config.sources
SET watermark = coalesce((SELECT max(changed_at) FROM IDENTIFIER('bronze.' || :table_name)), watermark)
WHERE table_name = :table_name;
