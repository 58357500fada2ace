-- Named time zones, and the session's.
SELECT from_utc_timestamp(ts, z), to_utc_timestamp(ts, z), convert_timezone(z, 'Asia/Tokyo', ntz), convert_timezone(z, ntz) FROM times, VALUES ('America/New_York'), ('Asia/Kolkata'), ('+05:45'), ('PST'), ('EST'), ('GMT-3'), ('Etc/GMT+3'), ('Australia/Lord_Howe'), (NULL) AS t(z)
SELECT to_utc_timestamp(v, 'America/New_York'), from_utc_timestamp(v, 'Europe/Dublin'), to_utc_timestamp(v, 'Pacific/Apia') FROM VALUES ('2024-03-10 02:30:00'), ('2024-11-03 01:30:00'), ('1850-01-01'), ('2011-12-30 12:00:00'), ('2500-07-01') AS t(v)
SELECT from_utc_timestamp(ts, 'Mars/Olympus') FROM times
SELECT from_utc_timestamp(ts, 'europe/paris') FROM times
SELECT v, TRY_CAST(v AS TIMESTAMP), TRY_CAST(v AS TIMESTAMP_NTZ) FROM VALUES ('2024-07-01 12:00:00 Europe/Paris'), ('2024-07-01T12:00:00CET'), ('2024-07-01 12:00:00.5 PST'), ('2024-07-01 12:00:00 Nowhere'), ('2024-07-01 12:00:00 PM'), ('2024-07-01 12:00:00 UTC+2') AS t(v)
SET TIME ZONE 'America/Los_Angeles';
  SELECT current_timezone(), TIMESTAMP'2024-01-01 00:00:00', string(ts), date(ts), CAST(ts AS TIMESTAMP_NTZ), timestamp(ntz), timestamp(d), timestamp(s), hour(ts), hour(ntz), day(ts), ts = ntz, ts > d, array(ts)::STRING, array(ntz)::ARRAY<TIMESTAMP>, to_json(struct(ts, ntz)), extract(HOUR FROM ts) FROM times
SET spark.sql.session.timeZone = Asia/Kathmandu;
  SELECT date_format(ts, 'yyyy-MM-dd HH:mm XXX Z VV O'), date_format(ntz, 'HH:mm'), from_unixtime(n), unix_timestamp(d), unix_timestamp(ntz), unix_timestamp('2024-01-01 00:00:00'), to_timestamp('01/02/2024', 'dd/MM/yyyy'), to_date('2024-01-01 23:00 Z', 'yyyy-MM-dd HH:mm X'), date_trunc('hour', ts), date_trunc('day', ts), date_trunc('month', ts), minute(ts), make_timestamp(2024, 1, 1, 0, 0, 0), months_between(ts, '2024-01-15'), to_timestamp_ntz(s), to_timestamp_ltz(s), to_timestamp(ntz), convert_timezone('UTC', ntz), from_json('{"t": "2024-01-01T00:00:00"}', 't TIMESTAMP') FROM times
SET TIME ZONE 'Europe/Amsterdam';
  SELECT t + INTERVAL 1 DAY, t + INTERVAL 23 HOURS, t + INTERVAL 24 HOURS, t - INTERVAL 1 DAY, t + INTERVAL 7 MONTHS, timestampadd(HOUR, 25, t), t - TIMESTAMP'2024-01-01', timestampdiff(HOUR, TIMESTAMP'2024-01-01', t), date_trunc('hour', t), string(t), sequence(t, t + INTERVAL 2 DAYS), t + make_interval(0, 0, 0, 0, 24)
  FROM (SELECT timestamp(v) t FROM VALUES ('2024-03-30 02:30:00'), ('2024-03-31 02:30:00'), ('2024-10-26 02:30:00'), ('2024-10-27 02:30:00'), ('2024-10-27 01:30:00Z'), ('2024-10-28 02:30:00') AS t(v))
SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE;
  SELECT current_timezone(), string(timestamp_seconds(0)), localtimestamp() = CAST(now() AS TIMESTAMP_NTZ), current_date() = date(now())
SET TIME ZONE '+01:00';
  CREATE TEMPORARY VIEW kept AS SELECT hour(ts) h, TIMESTAMP'2024-01-01' t, ts FROM times;
  SET TIME ZONE 'UTC';
  SELECT h, t, hour(ts) FROM kept
SET TIME ZONE 'Mars/Olympus'
SELECT make_timestamp(2024, id, 29, 1, 2, 3.5), make_timestamp(2024, 7, id, 23, 59, 60, 'CET'), make_timestamp_ntz(n, 1, 1, 0, 0, 0) > ntz, make_timestamp_ltz(2024, 3, 10, 2, 30, 0, 'US/Eastern'), try_make_timestamp(2023, id, 29, 0, 0, 0), try_make_timestamp_ntz(2023, 1, 1, n, 0, 0), try_make_timestamp_ltz(2023, 1, 1, 0, 0, 60.5), make_timestamp(d), try_make_timestamp(d) FROM times
SELECT make_timestamp(2023, id, 29, 0, 0, 0) FROM times
SELECT make_timestamp(2023, 1, 1, 0, 0, 60.5)
SELECT try_make_timestamp(2023, 1, 1, 0, 0, 0, 'Nowhere')
