-- The control table, and some made-up sales for the job to report on.
CREATE SCHEMA IF NOT EXISTS config;
CREATE SCHEMA IF NOT EXISTS sales;

CREATE OR REPLACE TABLE config.markets (market STRING NOT NULL, currency STRING NOT NULL, active BOOLEAN);
INSERT INTO config.markets VALUES
  ('NL', 'EUR', true),
  ('JP', 'JPY', true),
  ('BR', 'BRL', true),
  ('NO', 'NOK', false);

CREATE OR REPLACE TABLE sales.transactions (
  transaction_id BIGINT, market STRING, currency_code STRING, amount DECIMAL(12, 2), sold_on DATE
);
INSERT INTO sales.transactions VALUES
  (1, 'NL', 'EUR', 42.50, DATE '2026-01-05'),
  (2, 'NL', 'EUR', 17.25, DATE '2026-01-06'),
  (3, 'NL', 'USD', 30.00, DATE '2026-01-06'),
  (4, 'JP', 'JPY', 5400.00, DATE '2026-01-05'),
  (5, 'JP', 'JPY', 12800.00, DATE '2026-01-07'),
  (6, 'JP', 'JPY', 980.00, DATE '2026-01-08'),
  (7, 'BR', 'BRL', 219.90, DATE '2026-01-07'),
  (8, 'NO', 'NOK', 640.00, DATE '2026-01-08');
