-- Operators, casts and mathematical functions.
SELECT t + t, t + s, s * i, i - l, l + m, m + w, m * m, m - 1, m * 100, f + f, f + i, f * d, m + d, m * f FROM nums
SELECT i / t, l / i, m / i, m / m, w / m, i / m, f / f, d / 2, i / 2, m / 3, 1 / w, w * w, w * m, w + l FROM nums
SELECT i div t, l div 2, m div 2, w div m, i % t, l % 4, i % -5, m % 2, d % 2, f % t, pmod(i, 5), pmod(i, -5), mod(l, i), pmod(d, 3), pmod(m, 2) FROM nums
SELECT -t, -i, -m, -d, +i, negative(l), positive(m), abs(t), abs(i), abs(m), abs(f), abs(d), sign(m), signum(i) FROM nums
SELECT i & t, i | l, i ^ s, ~i, ~t FROM nums
SELECT 1 + 2 * 3 - 4, 7 / 2, 7 div 2, -7 div 2, -7 % 3, 1.5 + 1, 1.5 * 2.25, 1.0 / 3, 1e3, 10L, 3S, 2Y, 1.5F, 2D, 1.50BD, .5, 5.
SELECT 2147483648, -2147483648, 9223372036854775808, 0.000, 00012, 1.e2, NULL + 1, NULL + NULL, NULL / 0
SELECT i + 1 FROM edges
SELECT i - 1 FROM edges
SELECT l * 2 FROM edges
SELECT t + t FROM edges
SELECT -i FROM edges
SELECT abs(l) FROM edges
SELECT m + 1 FROM edges
SELECT m * m FROM edges
SELECT l div -1 FROM edges
SELECT i % -1, l % -1, i div -1, i + 1L, l + 1.0, t * 2 FROM edges
SELECT d + d, d * 10, d - d, d / 0.5D, -d, abs(d), sign(d), isnan(d), d = d, d > 1e308, d = 0, floor(d), ceil(d), round(d, 1) FROM edges
SELECT 1 / i FROM edges
SELECT 1 / d FROM edges
SELECT 1 div i FROM edges
SELECT 1 % i FROM edges
SELECT pmod(1, i) FROM edges
SELECT 1.5 / m FROM edges
SELECT 1 / 0
SELECT 2147483647 + 1
SELECT try_add(i, 1), try_subtract(l, 1), try_multiply(t, t), try_divide(1, i), try_mod(7, i), try_add(m, 1), try_divide(1.0, t) FROM edges
SELECT id FROM edges WHERE i <> 0 AND 10 / i > 1
SELECT id FROM edges WHERE i = 0 OR 10 / i > 1
SELECT id FROM edges WHERE id > 2 AND i + 1 > 1
SELECT id, id > 2 AND i + 1 > 1, id < 3 OR i * 2 > 1 FROM edges
SELECT CASE WHEN i = 0 THEN NULL ELSE 10 / i END, if(id > 2, i + 1, 0), coalesce(id, 1 div i) FROM edges
SELECT CASE WHEN id > 9 THEN 1 / 0 ELSE 1 END FROM edges
SELECT round(m), round(m, 1), round(m, -1), round(w, 3), round(d, 2), round(d), round(f, 1), round(s, -2), round(l, -9), round(i, 2) FROM nums
SELECT bround(m), bround(m, 1), bround(d, 2), bround(d), bround(25, -1), bround(35, -1), round(-2.5), round(0.5D), round(99.99, 1) FROM nums
SELECT round(i, -1) FROM edges
SELECT floor(m), ceil(m), floor(w), ceiling(w), floor(d), ceil(f), floor(i), ceil('1.2') FROM nums
SELECT sqrt(d), cbrt(d), exp(m), ln(d), log(d), log(2, i), log10(l), log2(i), power(d, 2), pow(i, 0.5), ln(0), pi(), e() FROM nums
SELECT sin(d), cos(d), tan(d), asin(d), acos(d), atan(d), atan2(d, i), degrees(d), radians(i) FROM nums
SELECT rand() < 1, random() >= 0, length(uuid())
SELECT greatest(t, i, l), least(m, d), greatest(m, 3), least(NULL, i), greatest('a', 'B') FROM nums
SELECT greatest(d, 0), least(d, 0) FROM edges
SELECT greatest(1, '2')
SELECT CAST(m AS INT), CAST(d AS INT), CAST(f AS BIGINT), CAST(w AS DECIMAL(12,2)), CAST(d AS DECIMAL(8,2)), CAST(f AS DECIMAL(20,10)), CAST(l AS FLOAT), CAST(f AS DOUBLE), CAST(w AS DOUBLE), CAST(d AS FLOAT) FROM nums
SELECT CAST(t AS STRING), CAST(m AS STRING), CAST(w AS STRING), CAST(f AS STRING), CAST(d AS STRING), CAST(b AS STRING), CAST(b AS INT), CAST(m AS BOOLEAN), CAST(b AS DECIMAL(3,1)), CAST(i AS TIMESTAMP), CAST(m AS TIMESTAMP) FROM nums
SELECT CAST(d AS STRING), CAST(m AS STRING), CAST(l AS DOUBLE), CAST(m AS DOUBLE), CAST(d AS FLOAT), CAST(d AS BOOLEAN) FROM edges
SELECT string(1e7), string(1e-3), string(1e-4), string(123456789.125D), string(0.0000001), string(100F), string(1.0E10F)
SELECT CAST(l AS INT) FROM nums
SELECT CAST(s AS TINYINT) FROM nums
SELECT CAST(d AS INT) FROM edges
SELECT CAST(w AS DECIMAL(5,2)) FROM nums
SELECT TRY_CAST(l AS INT), TRY_CAST(d AS BIGINT), TRY_CAST(m AS DECIMAL(5,1)), TRY_CAST(d AS DECIMAL(5,1)), TRY_CAST(i AS TINYINT) FROM edges
SELECT CAST(digits AS INT), CAST(digits AS DOUBLE), digits::DECIMAL(5,1), digits + 1, digits * 1.5, digits / 2, -digits, digits = 7, digits > 1.5 FROM texts
SELECT CAST(s AS INT) FROM texts
SELECT id FROM texts WHERE s = 1
SELECT id FROM nums WHERE i = '1.7'
SELECT id FROM nums WHERE i = '12' OR d >= '0.5' OR m = '-0.05' OR b = 'false'
SELECT id FROM nums WHERE f = 1.5 OR f = -0.1 OR f >= '3'
SELECT digits + digits FROM texts
SELECT v, TRY_CAST(v AS INT), TRY_CAST(v AS DOUBLE), TRY_CAST(v AS DECIMAL(5,2)), TRY_CAST(v AS BOOLEAN)
  FROM VALUES ('1.7'), ('1e2'), (''), (' 1\n'), ('1d'), ('0x10'), ('inf'), ('NaN'), ('1,000'), ('.5'), ('5.'), ('-'), ('Yes'), ('t'), ('2147483648'), ('1.005'), ('1_0'), ('--1') AS t(v)
SELECT tinyint(i), smallint(i), int(m), bigint(d), float(i), double(m), decimal(d), string(i), boolean(i), binary('é'), date('2020-01-02'), timestamp('2020-01-02') FROM nums
SELECT CAST(true AS DATE)
SELECT CAST(DATE'2020-01-01' AS INT)
SELECT true + 1
SELECT true = 1
SELECT 1.5 div 1.0D
SELECT i = l, i < m, m <= d, t <> s, i != 3, i == 3, i <=> NULL, equal_null(i, 3), b > false, i IS NULL, isnull(i), isnotnull(i), b IS TRUE, b IS NOT FALSE, b IS UNKNOWN, i IS DISTINCT FROM 3 FROM nums
SELECT i IN (3, 12), i NOT IN (3, NULL), i IN (3.0, 1), i IN ('3'), i BETWEEN -7 AND 3, i NOT BETWEEN t AND NULL, (i, l) IN ((3 AS i, 4L AS l)) FROM nums WHERE id < 4
SELECT b AND NULL, b OR NULL, NOT b, b AND i > 0, b OR i > 0, !b, NULL AND false FROM nums
SELECT coalesce(i, m), coalesce(NULL, t, l), nvl(f, 0), ifnull(d, -1), nvl2(i, 'y', 'n'), nullif(i, 3), nullif(m, 2.5), if(b, i, d), coalesce(i, '5') FROM nums
SELECT CASE i WHEN 3 THEN 'three' WHEN 12 THEN 'twelve' END, CASE WHEN b THEN m WHEN NOT b THEN l ELSE 0 END FROM nums
SELECT CASE WHEN b THEN 1 ELSE DATE'2020-01-01' END FROM nums
SELECT typeof(t), typeof(m), typeof(NULL), typeof(array(f)), typeof(struct(i, b)), typeof(map('a', d)) FROM nums LIMIT 1
SELECT raise_error('no')
SELECT if(i > 100, raise_error('big'), i), assert_true(id > 0) FROM nums
SELECT if(i > 10, raise_error(concat('big ', i)), i) FROM nums
SELECT assert_true(i > 0, 'small') FROM nums
SELECT id FROM nums WHERE id > 100 AND raise_error('reached') IS NULL
SELECT raise_error('reached') FROM nums WHERE id > 100
SELECT CASE WHEN count(*) > 100 THEN raise_error('many') ELSE 'ok' END FROM nums
SELECT abs(1, 2)
SELECT no_such_function(1)
SELECT nullifzero(i), nullifzero(d), zeroifnull(t), zeroifnull(m) FROM edges WHERE id > 2 UNION ALL SELECT 1, 1, zeroifnull(t), zeroifnull(m) FROM nums
