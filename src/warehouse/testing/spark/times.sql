-- Dates and timestamps.
SELECT DATE'2020-1-2', TIMESTAMP'2020-01-02 03:04:05.678+02:00', TIMESTAMP_NTZ'2020-01-02T03:04', TIMESTAMP'2020', DATE'0001-01-01', DATE'9999-12-31'
SELECT DATE'2021-02-29'
SELECT v, TRY_CAST(v AS DATE), TRY_CAST(v AS TIMESTAMP), TRY_CAST(v AS TIMESTAMP_NTZ)
  FROM VALUES ('2020'), ('2020-3'), (' 2020-03-04 '), ('2020-03-04T05:06:07Z'), ('2020-03-04 5:6'), ('2020-03-04 x'), ('2020/03/04'), ('20200304'), ('2020-13-01'), (''), ('2020-03-04 24:00:00'), ('2020-03-04 05:06:07.1234567'), ('2020-03-04T05:06:07-0130'), ('2020-03-04 05:06:07 UTC') AS t(v)
SELECT string(d), string(ts), string(ntz), CAST(ts AS DATE), CAST(d AS TIMESTAMP), CAST(ts AS BIGINT), CAST(ts AS DOUBLE), CAST(ntz AS TIMESTAMP), CAST(ts AS DECIMAL(20,3)) FROM times
SELECT d = s, ts = s, d < ts, ntz = ts, d >= '2023-01-01', ts BETWEEN '2021-01-01' AND DATE'2024-01-01', coalesce(d, ts), greatest(d, DATE'2022-01-01') FROM times
SELECT id FROM times WHERE d = 'yesterday-ish'
SELECT year(d), quarter(d), month(ts), day(s), dayofmonth(ntz), dayofweek(d), weekday(d), dayofyear(d), weekofyear(d), hour(ts), minute(s), second(ntz), hour(d) FROM times
SELECT extract(YEAR FROM d), extract(week FROM ts), extract(DOW FROM d), extract(SECOND FROM ts), date_part('month', d), datepart('doy', ts) FROM times
SELECT date_add(d, n), dateadd(ts, 1), date_sub(s, n), d + n, d - 1, 1 + d, datediff(d, '2024-01-01'), date_diff(ts, d), add_months(d, n), last_day(d), date_add(d, '2') FROM times
SELECT months_between(ts, '2023-03-31'), months_between(d, DATE'2020-02-29', false) FROM times
SELECT d + INTERVAL 1 DAY, d - INTERVAL 1 MONTH, d + INTERVAL '1' YEAR, ts + INTERVAL 90 MINUTES, ntz - INTERVAL '2 days', d + INTERVAL 1 HOUR, INTERVAL 2 WEEKS + d, ts - INTERVAL -1 SECOND, s + INTERVAL 1 DAY FROM times
SELECT timestampadd(MONTH, n, ts), dateadd(DAY, n, d), date_add(HOUR, n, ntz), timestampdiff(DAY, ts, TIMESTAMP'2024-01-01'), datediff(MONTH, d, DATE'2024-01-30'), timestampdiff(YEAR, ts, '2025-02-28'), date_diff(SECOND, d, ts) FROM times
SELECT date_trunc('MONTH', ts), date_trunc('week', d), date_trunc('hour', ts), date_trunc('quarter', s), date_trunc('millisecond', ts), date_trunc('nope', ts), trunc(d, 'year'), trunc(ts, 'MM'), trunc(d, 'day') FROM times
SELECT date_format(ts, 'yyyy-MM-dd HH:mm:ss.SSS'), date_format(d, 'yyyyMMdd'), date_format(ts, 'EEE, d MMM yy h:mm a'), date_format(s, "EEEE MMMM 'Q'Q D"), date_format(ts, 'XXX Z') FROM times
SELECT to_date(s), to_timestamp(s), to_date(ts), to_timestamp(n), to_date(date_format(d, 'dd/MM/yyyy'), 'dd/MM/yyyy'), to_timestamp('20240105 0130', 'yyyyMMdd HHmm'), to_date('5 jan 2024', 'd MMM yyyy') FROM times
SELECT try_to_timestamp(s), try_to_timestamp(digits, 'yy'), try_to_date(s), try_to_date('2024-02-30', 'yyyy-MM-dd') FROM texts WHERE id IN (1, 2, 6)
SELECT to_date(s) FROM texts
SELECT to_date(s, 'yyyy-MM-dd') FROM texts
SELECT make_date(2024, id, 29) FROM times
SELECT make_date(2023, id, 29) FROM times
SELECT unix_timestamp(ts), unix_timestamp(d), unix_timestamp('2020-01-02 03:04:05'), unix_timestamp('2020', 'yyyy'), from_unixtime(n), from_unixtime(n, 'HH:mm'), unix_date(d), date_from_unix_date(n) FROM times
SELECT unix_seconds(ts), unix_millis(ts), unix_micros(ts), timestamp_seconds(n), timestamp_seconds(1.5), timestamp_millis(n), timestamp_micros(n) FROM times
SELECT current_date() = current_date, curdate() = to_date(now()), current_timestamp() = current_timestamp, current_timezone(), unix_timestamp() > 0
SELECT sequence(d, d + 2), sequence(d, add_months(d, 2), INTERVAL 1 MONTH), sequence(ts, ts + INTERVAL 1 HOUR, INTERVAL 30 MINUTES) FROM times
SELECT explode(sequence(DATE'2024-01-30', DATE'2024-02-02')) AS day
SELECT year(1)
SELECT date_add(d, 1.5) FROM times
SELECT unix_seconds(d) FROM times
