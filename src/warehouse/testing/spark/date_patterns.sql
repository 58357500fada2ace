-- Java's date patterns, and the less common functions of dates.
SELECT date_format(ts, 'G y yyyyy L LLL LLLL q QQQ QQQQ F k K kk KK E'), date_format(ts, "yyyy['T'HH[:mm]] x xx xxx xxxx X XXXX ZZZZ ZZZZZ O OOOO VV z"), date_format(ts, "'' 'o''clock' 年 S SSSSSSSSS") FROM times
SELECT date_format(make_date(y, 1, 1), 'y yy yyyy G'), date_format(make_date(y, 1, 1), 'y yy yyy yyyy yyyyy') FROM VALUES (12345), (0), (-44), (7) AS t(y)
SELECT date_format(ts, 'YYYY-ww') FROM times
SELECT date_format(ts, 'yyyy-MM-ddTHH') FROM times
SELECT v, p, try_to_timestamp(v, p) FROM VALUES ('2024-01-02', "yyyy-MM-dd['T'HH:mm[:ss]]"), ('2024-01-02T03:04', "yyyy-MM-dd['T'HH:mm[:ss]]"), ('2024-01-02T03', "yyyy-MM-dd['T'HH:mm[:ss]]"),
  ('2024-01-02 03:04:05', 'yyyy-MM-dd HH:mm:ss[.SSS][XXX]'), ('2024-01-02 03:04:05.1+01:00', 'yyyy-MM-dd HH:mm:ss[.SSS][XXX]'), ('2024-060', 'yyyy-DDD'), ('2023366', 'yyyyDDD'), ('2024060', 'yyyyDDD'), ('2024-7', 'yyyy-D'),
  ('24:00', 'kk:mm'), ('0:05 pm', 'K:mm a'), ('13:05 PM', 'HH:mm a'), ('13:05 AM', 'HH:mm a'), ('12:00', 'hh:mm'), ('2024-07-01 12 Europe/Paris', 'yyyy-MM-dd HH VV'), ('2024-07-01 12 +02:00', 'yyyy-MM-dd HH VV'),
  ('2024-07-01 12 UTC', 'yyyy-MM-dd HH z'), ('2024-07-01 12 GMT', 'yyyy-MM-dd HH zzz'), ('2024 +0130', 'yyyy xx'), ('2024 +01', 'yyyy x'), ('2024 Z', 'yyyy xxx'), ('2024 -08:00', 'yyyy ZZZZZ'), ('March 2024', 'LLLL yyyy'),
  ('20240102030405123', 'yyyyMMddHHmmssSSS'), ('20240102030405', 'yyyyMMddHHmmss'), ('1/2/2024', 'M/d/yyyy'), ('1/2/2024', 'MM/dd/yyyy'), ('2024 2024', 'yyyy yyyy'), ('2024 2025', 'yyyy yyyy'), ('', 'yyyy'), (NULL, 'yyyy') AS t(v, p)
SELECT next_day(d, 'tu'), next_day(s, 'Sunday'), dayname(d), monthname(ts), to_unix_timestamp(ts), to_unix_timestamp('2024', 'yyyy'), extract(YEAROFWEEK FROM d), extract(DOW_ISO FROM d), to_timestamp_ntz('2024-01-01 01 +05', 'yyyy-MM-dd HH X'), to_timestamp_ntz(d), to_timestamp_ltz(ntz), to_char(ts, 'yyyy/MM'), to_varchar(d, 'EEE') FROM times
SELECT next_day(d, 'someday') FROM times
SELECT extract(EPOCH FROM ts) FROM times
SELECT DATE'epoch', TIMESTAMP'epoch', DATE'today' = current_date, DATE'Yesterday' = current_date - 1, TIMESTAMP'tomorrow' = timestamp(current_date + 1)
