-- A MERGE, so that running a day again replaces its total.
MERGE INTO weather.daily_rain AS stored
USING (SELECT day, sum(rain_mm) AS rain_mm FROM weather.readings WHERE day = :day GROUP BY day) AS computed
ON stored.day = computed.day
WHEN MATCHED THEN UPDATE SET rain_mm = computed.rain_mm
WHEN NOT MATCHED THEN INSERT (day, rain_mm) VALUES (computed.day, computed.rain_mm);
