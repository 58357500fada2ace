-- Made-up readings from three rain gauges over two weeks, and the table of daily totals.
CREATE SCHEMA IF NOT EXISTS weather;

CREATE OR REPLACE TABLE weather.readings AS
SELECT date_add(DATE '2026-02-22', CAST(id DIV 3 AS INT)) AS day, id % 3 AS gauge, (id * 7) % 11 AS rain_mm
FROM range(42);

CREATE OR REPLACE TABLE weather.daily_rain (day DATE, rain_mm BIGINT);
