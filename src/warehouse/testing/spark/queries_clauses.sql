-- Less common clauses and operators.
SELECT id, s LIKE ANY ('H%', '%ÉTÉ%') AS a, s NOT LIKE ALL ('H%', '') AS b, s ILIKE SOME ('h%', NULL) AS c, s LIKE ALL ('%o%', p) AS d, s NOT LIKE ANY ('H%', '%d') AS e FROM texts
SELECT id FROM orders WHERE (customer_id, status) IN (SELECT customer_id, 'paid' FROM customers)
SELECT id FROM orders WHERE (customer_id, status) NOT IN (SELECT customer_id, 'paid' FROM customers WHERE market = 'NL')
SELECT id FROM orders WHERE (customer_id, status) IN (SELECT 1, 2, 3)
SELECT id FROM orders WHERE id IN (SELECT 1, 2)
SELECT * EXCEPT (a, sa, m, st.a) FROM nested
SELECT id FROM orders DISTRIBUTE BY status
SELECT id FROM orders CLUSTER BY id
SELECT id FROM orders DISTRIBUTE BY status SORT BY id DESC
FROM orders SELECT id WHERE id > 4
SELECT /*+ BROADCAST(c) */ count(*) AS n FROM customers c
SELECT x, y FROM (customers JOIN nums ON id = customer_id) AS j(x, y, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13)
SELECT count(*) AS n FROM orders TABLESAMPLE (2 ROWS)
SELECT count(*) AS n FROM orders TABLESAMPLE (100 PERCENT) o
-- Found by the differential test.
SELECT string(d) AS d, string(a) AS a, count(*) AS n FROM (SELECT d, array(float(d)) AS a FROM edges) GROUP BY ROLLUP (d, a)
SELECT string(d) AS d FROM (SELECT d FROM edges GROUP BY d)
SELECT string(d) AS d, string(s) AS s FROM (SELECT DISTINCT d, struct(d) AS s FROM edges)
SELECT string(d) AS d FROM (SELECT d FROM edges UNION SELECT 1D)
SELECT string(d) AS d FROM (SELECT d FROM edges EXCEPT ALL SELECT 1D)
SELECT string(d) AS d FROM (SELECT d FROM edges UNION ALL SELECT 1D)
SELECT string(d) AS d, one FROM (SELECT d, id FROM edges) PIVOT (max(id) FOR id IN (1 AS one))
