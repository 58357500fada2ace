SELECT table_name FROM config.sources ORDER BY table_name
