-- Made-up customers with their prices, what they used, and the tables that the job fills.
CREATE SCHEMA IF NOT EXISTS config;
CREATE SCHEMA IF NOT EXISTS billing;

CREATE OR REPLACE TABLE config.customers AS
SELECT * FROM VALUES (101, 0.25), (102, 0.20), (103, 0.40) AS t(customer_id, unit_price);

CREATE OR REPLACE TABLE billing.usage AS
SELECT * FROM VALUES (101, 400), (101, 120), (102, 3000), (103, 15) AS t(customer_id, units);

CREATE OR REPLACE TABLE billing.drafts (customer_id INT, amount DECIMAL(12, 2));
CREATE OR REPLACE TABLE billing.bills (customer_id INT, amount DECIMAL(12, 2));
-- While this has a row, other teams hold back their corrections.
CREATE OR REPLACE TABLE billing.busy (run_id BIGINT);
