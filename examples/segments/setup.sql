-- The control table. The homes themselves are in the synthetic samples.wanderbricks.properties.
CREATE SCHEMA IF NOT EXISTS config;

CREATE OR REPLACE TABLE config.segments AS
SELECT * FROM VALUES
  ('Historical Place', 120),
  ('Ski Resort', 240),
  ('Summer Getaway', 180),
  ('Urban Year-Round', 160)
AS t(property_type, min_price);
