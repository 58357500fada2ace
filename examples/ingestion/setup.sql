-- Two made-up source tables, their empty copies, and the control table that holds a watermark for each.
CREATE SCHEMA IF NOT EXISTS config;
CREATE SCHEMA IF NOT EXISTS landing;
CREATE SCHEMA IF NOT EXISTS bronze;

CREATE OR REPLACE TABLE landing.orders AS
SELECT * FROM VALUES
  (1, 'shipped', TIMESTAMP '2026-03-01 08:00:00'),
  (2, 'packed', TIMESTAMP '2026-03-01 09:30:00'),
  (3, 'placed', TIMESTAMP '2026-03-02 11:15:00')
AS t(id, status, changed_at);

CREATE OR REPLACE TABLE landing.products AS
SELECT * FROM VALUES
  (1, 'kettle', 34.90, TIMESTAMP '2026-02-20 10:00:00'),
  (2, 'teapot', 21.00, TIMESTAMP '2026-02-27 16:45:00')
AS t(id, name, price, changed_at);

CREATE OR REPLACE TABLE bronze.orders AS SELECT * FROM landing.orders WHERE false;
CREATE OR REPLACE TABLE bronze.products AS SELECT * FROM landing.products WHERE false;

CREATE OR REPLACE TABLE config.sources AS
SELECT * FROM VALUES
  ('orders', TIMESTAMP '2000-01-01 00:00:00'),
  ('products', TIMESTAMP '2000-01-01 00:00:00')
AS t(table_name, watermark);
