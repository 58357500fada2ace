-- The tables that the cases read. Cases use columns as well as constants, since constants never reach DuckDB.
CREATE TABLE nums AS SELECT id, CAST(t AS TINYINT) t, CAST(s AS SMALLINT) s, i, CAST(l AS BIGINT) l,
    CAST(m AS DECIMAL(10,2)) m, CAST(w AS DECIMAL(30,10)) w, CAST(f AS FLOAT) f, CAST(d AS DOUBLE) d, b
  FROM VALUES (1, 7, 300, 12, 5000000000, 12.35, 123456789.0123456789, 1.5, 2.675, true),
    (2, -3, -20, -7, -9, -0.05, -0.5, -0.1, -1234.5, false), (3, 1, 2, 3, 4, 2.50, 1, 3, 0.5, true),
    (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) AS v(id, t, s, i, l, m, w, f, d, b);
CREATE TABLE edges AS SELECT id, CAST(t AS TINYINT) t, i, l, CAST(m AS DECIMAL(38,0)) m, CAST(d AS DOUBLE) d
  FROM VALUES (1, 127, 2147483647, 9223372036854775807, '99999999999999999999999999999999999999', 'Infinity'),
    (2, -128, -2147483648, -9223372036854775808, '-99999999999999999999999999999999999999', '-Infinity'),
    (3, 0, 0, 0, '0', 'NaN'), (4, 1, 1, 1, '1', '-0.0'), (5, 2, 2, 2, '2', '1e308') AS v(id, t, i, l, m, d);
CREATE TABLE texts AS SELECT * FROM VALUES (1, 'Hello World', 'o', 3, '42'), (2, '', '', 0, ' -7 '),
    (3, '  straße ÉTÉ  ', 'É', -2, '0'), (4, '日本語😀テキスト', '語', 5, '+15'), (5, 'a,b,,c%_', ',', 1, '007'),
    (6, NULL, NULL, NULL, NULL), (7, 'it\'s "q" \\ \t', 'q', 20, '1') AS v(id, s, p, n, digits);
CREATE TABLE times AS SELECT id, CAST(s AS DATE) d, CAST(s AS TIMESTAMP) ts, CAST(s AS TIMESTAMP_NTZ) ntz, s, n
  FROM VALUES (1, '2024-02-29 13:45:30.123456', 1), (2, '1969-12-31 23:59:59.5', -13), (3, '2021-01-03 00:00:00', 0),
    (4, '2023-10-31 07:05:09', 400), (5, NULL, NULL) AS v(id, s, n);
CREATE TABLE nested AS SELECT * FROM VALUES
    (1, array(3, 1, NULL, 3), array('b', 'a'), map('x', 1, 'y', NULL), named_struct('a', 1, 'b', 'one'), 3),
    (2, array(), array(), map(), named_struct('a', NULL, 'b', 'none'), 1),
    (3, array(5), array(NULL, 'z'), map('y', 2), named_struct('a', 1, 'b', NULL), 5),
    (4, NULL, NULL, NULL, NULL, NULL) AS v(id, a, sa, m, st, n);
CREATE TABLE docs AS SELECT * FROM VALUES (1, '{"a": {"b": [1, 2.50, "x"]}, "Name": "é\\n", "n": null, "t": true}'),
    (2, '[{"a": 1}, 2]'), (3, 'not json'), (4, NULL), (5, '{}'), (6, '{"a": 12345678901234567890}') AS v(id, j);
CREATE TABLE customers AS SELECT * FROM VALUES (1, 'Ada', 'NL'), (2, 'Bo', 'UK'), (3, 'Cy', 'NL'), (4, 'Di', NULL)
  AS v(customer_id, name, market);
CREATE TABLE orders AS SELECT id, customer_id, CAST(amount AS DECIMAL(8,2)) amount, quantity, status, CAST(day AS DATE) day
  FROM VALUES (1, 1, 10.50, 1, 'paid', '2024-01-01'), (2, 1, 99.99, 3, 'open', '2024-01-03'),
    (3, 2, 10.50, 0, 'paid', '2024-01-03'), (4, 2, NULL, 2, NULL, '2024-02-01'), (5, NULL, 7.25, NULL, 'paid', NULL),
    (6, 9, 250, 10, 'void', '2024-02-11') AS v(id, customer_id, amount, quantity, status, day);
