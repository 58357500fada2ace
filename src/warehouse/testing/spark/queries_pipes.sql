FROM VALUES (1, 'a'), (2, 'b') AS t(n, s) |> WHERE t.n > 1 |> SELECT t.s, n + 1 AS m
VALUES (1, 'a'), (2, 'b') AS t(n, s) |> EXTEND n * 2 AS d, d + 1 AS e |> ORDER BY e DESC
FROM VALUES (1, 'a') AS t(n, s) |> SET n = n + 1, s = concat(s, n)
FROM VALUES (1, 'a') AS t(n, s) |> SET n = 'x' |> SELECT t.n AS old, n
FROM VALUES (1, 'a') AS t(n, s) |> DROP n |> EXTEND t.n AS kept
FROM VALUES (1, 'a') AS t(n, s) |> DROP n |> SELECT n
FROM VALUES (1, 'a') AS t(n, s) |> SET none = 1
FROM VALUES (1, 'a') AS t(n, s) |> SET n = sum(n)
FROM VALUES (1, 'a') AS t(n, s) |> EXTEND 2 AS n |> DROP n
SELECT * FROM VALUES (1, array('a', 'b')), (2, array()) AS t(n, a) WHERE n < 3
  |> SET a = CASE WHEN array_size(a) > 0 THEN array_join(a, ',') END |> ORDER BY 1
SELECT id AS n FROM range(5) |> AS r |> WHERE r.n % 2 = 0 |> ORDER BY r.n DESC |> LIMIT 2 OFFSET 1
FROM range(5) |> ORDER BY id DESC |> LIMIT 3 |> WHERE id < 4 |> ORDER BY id
FROM range(6) |> AGGREGATE count(*) AS n, sum(id) GROUP BY id % 2 AS odd |> ORDER BY odd
FROM range(6) |> EXTEND id % 3 AS k |> AGGREGATE max(id) GROUP BY 2 |> ORDER BY k
FROM range(6) |> EXTEND id % 2 AS k |> AGGREGATE GROUP BY k |> ORDER BY k
FROM range(0) |> AGGREGATE count(*) AS n
FROM range(3) |> AGGREGATE id
FROM range(3) |> SELECT sum(id)
FROM range(3) |> SELECT sum(id) OVER (ORDER BY id) AS running |> WHERE running > 0 |> ORDER BY running
FROM range(4) |> SELECT DISTINCT id DIV 2 AS half |> ORDER BY half
FROM range(2) AS a |> LEFT JOIN VALUES (1, 'x') AS b(id, s) USING (id) |> WHERE a.id < 5 |> EXTEND b.id AS theirs
  |> ORDER BY a.id
FROM range(2) AS a |> CROSS JOIN range(2) AS b |> WHERE a.id < b.id |> SELECT b.*
FROM range(2) |> UNION ALL SELECT 7 |> EXCEPT (SELECT 0) |> ORDER BY id
FROM range(2) |> WHERE id > 0 UNION ALL SELECT 5 ORDER BY id
SELECT 1 AS n UNION ALL SELECT 2 |> AGGREGATE sum(n) AS total
FROM VALUES ('a', 1), ('b', 2) AS t(k, v) |> PIVOT (sum(v) FOR k IN ('a', 'b')) |> UNPIVOT (v FOR k IN (a, b))
  |> ORDER BY k
FROM range(9) |> TABLESAMPLE (3 ROWS) |> AGGREGATE count(*) AS n
FROM VALUES (array(1, 2)) AS t(a) |> EXTEND explode(a) AS item |> DROP a |> ORDER BY item
WITH w AS (FROM range(3) |> WHERE id > 0) FROM w |> SELECT id, (FROM range(9) AS r |> WHERE r.id < w.id
  |> AGGREGATE count(*)) AS below |> ORDER BY id
FROM range(1) |> HAVING id > 0
