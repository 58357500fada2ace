CREATE SCHEMA IF NOT EXISTS config;

CREATE OR REPLACE TABLE config.lake_sources AS
SELECT
  'abfss://raw@bakery.dfs.core.windows.net/' || name AS source,
  'abfss://bronze@bakery.dfs.core.windows.net/' || name AS target,
  key
FROM VALUES ('orders', 'order_id'), ('returns', 'return_id') AS t(name, key);

CREATE OR REPLACE TABLE config.lake_loads (target STRING, version BIGINT, operation STRING, rows_written BIGINT);
