CREATE SCHEMA IF NOT EXISTS config;
CREATE SCHEMA IF NOT EXISTS raw;
CREATE SCHEMA IF NOT EXISTS bronze;
CREATE SCHEMA IF NOT EXISTS silver;
CREATE VOLUME IF NOT EXISTS raw.checkpoints;

CREATE OR REPLACE TABLE config.feeds AS
SELECT * FROM VALUES
  ('orders', 'csv', 'order_id', 'order_id INT, buns INT, changed_at TIMESTAMP'),
  ('customers', 'json', 'customer_id', 'customer_id INT, changed_at TIMESTAMP')
AS t(name, format, key, hints);
