-- Joins, subqueries, set operations, ordering and names.
SELECT name, o.id FROM customers c JOIN orders o ON c.customer_id = o.customer_id
SELECT * FROM customers LEFT JOIN orders USING (customer_id)
SELECT * FROM customers RIGHT OUTER JOIN orders USING (customer_id)
SELECT customer_id, customers.customer_id, orders.customer_id FROM customers FULL JOIN orders USING (customer_id)
SELECT * FROM customers NATURAL JOIN orders
SELECT c.*, o.id FROM customers c, orders o WHERE o.id = 1 AND c.market = 'NL'
SELECT count(*) FROM customers CROSS JOIN orders
SELECT * FROM customers c LEFT SEMI JOIN orders o ON c.customer_id = o.customer_id
SELECT * FROM customers c LEFT ANTI JOIN orders o ON c.customer_id = o.customer_id
SELECT a.name, b.name FROM customers a JOIN customers b ON a.market <=> b.market AND a.customer_id <= b.customer_id
SELECT c.name, o.id FROM customers c FULL JOIN orders o ON c.customer_id > o.id + 1
SELECT c.name, o.id FROM customers c LEFT JOIN orders o ON c.customer_id = o.customer_id AND o.quantity <> 0 AND o.amount / o.quantity > 20
SELECT t.id, n.id FROM texts t JOIN nums n ON t.digits = n.t AND length(t.s) > 0
SELECT name, id FROM customers c JOIN orders o ON c.customer_id = o.customer_id AND upper(c.name) = upper(concat('a', 'da'))
SELECT name, n FROM customers c, LATERAL (SELECT count(*) AS n FROM orders o WHERE o.customer_id = c.customer_id)
SELECT customer_id FROM customers JOIN orders ON true
SELECT * FROM customers JOIN orders USING (name)
SELECT name, (SELECT sum(amount) FROM orders o WHERE o.customer_id = c.customer_id) AS total, (SELECT count(*) FROM orders o WHERE o.customer_id = c.customer_id) AS n FROM customers c
SELECT name FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.customer_id AND status = 'open')
SELECT name FROM customers c WHERE NOT EXISTS (SELECT * FROM orders o WHERE o.customer_id = c.customer_id)
SELECT name FROM customers WHERE customer_id IN (SELECT customer_id FROM orders)
SELECT name FROM customers WHERE customer_id NOT IN (SELECT customer_id FROM orders)
SELECT name FROM customers WHERE customer_id NOT IN (SELECT amount FROM orders WHERE amount > 0)
SELECT id FROM orders WHERE amount > (SELECT avg(amount) FROM orders) AND id IN (SELECT digits FROM texts UNION SELECT '6')
SELECT (SELECT id FROM orders WHERE id > 9) AS none, (SELECT 1) + 1 AS two
SELECT (SELECT id FROM orders) AS many
SELECT (SELECT id, status FROM orders) AS wide
SELECT market FROM customers c GROUP BY market HAVING count(*) > (SELECT 1)
WITH paid AS (SELECT * FROM orders WHERE status = 'paid'), totals(who, total) AS (SELECT customer_id, sum(amount) FROM paid GROUP BY 1) SELECT * FROM totals JOIN paid ON who = customer_id
WITH orders AS (SELECT id + 1 AS id FROM orders) SELECT * FROM (WITH orders AS (SELECT id * 2 AS id FROM orders) SELECT * FROM orders)
WITH unused AS (SELECT 1 / 0) SELECT 1
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a
WITH used AS (SELECT 1 / 0) TABLE used
SELECT id FROM (SELECT * FROM edges WHERE i <> 0) WHERE 10 / i > 1
WITH numeric AS (SELECT v FROM (SELECT s AS v FROM texts UNION ALL SELECT digits FROM texts) WHERE v RLIKE '^[0-9]+$') SELECT v FROM numeric WHERE CAST(v AS INT) > 5
SELECT id FROM orders UNION SELECT customer_id FROM customers
SELECT id, status FROM orders UNION ALL SELECT 1.5, NULL
SELECT 1 AS a UNION ALL SELECT '2' UNION ALL SELECT 3L
SELECT customer_id FROM orders INTERSECT SELECT customer_id FROM customers
SELECT customer_id FROM orders EXCEPT SELECT customer_id FROM customers
SELECT customer_id FROM orders EXCEPT ALL SELECT customer_id FROM customers
SELECT status FROM orders INTERSECT ALL SELECT status FROM orders WHERE id < 5
SELECT 1 UNION SELECT 2 INTERSECT SELECT 2 MINUS SELECT 1
(SELECT id FROM orders ORDER BY id DESC LIMIT 2) UNION ALL (SELECT 0) ORDER BY id
SELECT 1 UNION SELECT 1, 2
SELECT 1 UNION SELECT DATE'2020-01-01'
SELECT id, amount FROM orders ORDER BY amount, id
SELECT id, amount FROM orders ORDER BY amount DESC, 1 DESC
SELECT id FROM orders ORDER BY status NULLS LAST, day DESC NULLS FIRST, id LIMIT 4 OFFSET 1
SELECT -id AS id FROM orders ORDER BY id
SELECT id FROM orders ORDER BY 'constant', id % 2, id
SELECT status, id FROM orders ORDER BY ALL
SELECT id FROM edges ORDER BY d
SELECT DISTINCT status FROM orders ORDER BY upper(status)
SELECT DISTINCT status FROM orders ORDER BY id
SELECT * FROM (SELECT id, id FROM orders ORDER BY amount DESC, 1) LIMIT 3
SELECT id FROM orders ORDER BY 3
SELECT id FROM orders LIMIT -1
SELECT id FROM orders LIMIT 0
SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS t(a, b)
VALUES (1, 2), (3, 4)
SELECT * FROM VALUES 1, 2
SELECT * FROM (VALUES (1), (NULL)) t(x) WHERE x IS NULL
VALUES (1), ('a')
VALUES (1), (1, 2)
SELECT * FROM range(3)
SELECT r.id FROM range(10, 0, -4) r
SELECT x FROM range(2, 4) AS t(x)
SELECT * FROM range(5, 1)
TABLE customers
SELECT * EXCEPT (market) FROM customers
SELECT id + 1 AS next, next * 2 AS twice FROM orders
SELECT NAME, `Market`, Customers.Customer_ID, default.customers.name AS `a ``b`` c` FROM CUSTOMERS
SELECT IDENTIFIER('name'), IDENTIFIER('up' || 'per')(market) FROM IDENTIFIER('default' || '.customers')
SELECT /* a /* nested */ comment */ 1 AS `select`, 2 value, 3 AS order -- The end.
SELECT /*+ BROADCAST(c) */ name FROM customers c
SELECT 1, 'a', NULL, 1.50, true, -id, id + 1, id > 1 AND true, NOT true, CAST(id AS STRING), upper(status), status || 'x', status IS NULL, id IN (1, 2), id BETWEEN 1 AND 2, status LIKE 'p%', CASE WHEN id = 1 THEN 2 END, coalesce(id, 0), round(amount), substr(status, 1) FROM orders
SELECT count(*), COUNT(DISTINCT id), SUM(amount), max(o.day), avg(quantity) + 1 FROM orders o
SELECT nme FROM customers
SELECT x.* FROM customers
SELECT * FROM no_such_table
SELECT * FROM customers WHERE 1
SELECT 1 +
SELEC 1
SELECT 'open
SELECT :missing
