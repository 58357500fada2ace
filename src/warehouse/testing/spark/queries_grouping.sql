-- Grouping sets, PIVOT, UNPIVOT and named windows.
SELECT customer_id, status, sum(amount), count(*) FROM orders GROUP BY ROLLUP (customer_id, status)
SELECT customer_id, status, count(*), grouping(status), grouping_id(), grouping_id(customer_id, status) FROM orders GROUP BY CUBE (customer_id, status)
SELECT customer_id, status, count(*) AS n FROM orders GROUP BY customer_id, status WITH ROLLUP
SELECT customer_id, status, count(*) AS n FROM orders GROUP BY customer_id, status WITH CUBE
SELECT customer_id, status, count(*) AS n, grouping_id() AS g FROM orders GROUP BY GROUPING SETS ((status), customer_id, (), (status, customer_id), ())
SELECT customer_id, status, count(*) AS n, grouping_id() AS g FROM orders GROUP BY customer_id, status GROUPING SETS ((status), ())
SELECT count(*) FROM orders GROUP BY status GROUPING SETS ((customer_id))
SELECT customer_id, status, quantity, grouping_id() AS g FROM orders GROUP BY quantity, ROLLUP (customer_id), CUBE (status)
SELECT customer_id, status, quantity, grouping_id() AS g FROM orders GROUP BY ROLLUP ((customer_id, status), quantity)
SELECT customer_id, status, grouping_id() AS g FROM orders GROUP BY GROUPING SETS (ROLLUP (status), GROUPING SETS (customer_id), CUBE (status, customer_id))
SELECT status, count(*) AS n, grouping_id() AS g FROM orders GROUP BY status, ROLLUP (status, status)
SELECT upper(status) AS s, sum(quantity) AS q, grouping(upper(status)) AS g FROM orders GROUP BY ROLLUP (upper(status))
SELECT upper(status) AS s, sum(quantity) AS q FROM orders GROUP BY ROLLUP (s)
SELECT status, quantity > 1 AS many, count(*) AS n FROM orders GROUP BY CUBE (1, 2)
SELECT quantity % 2 AS odd, quantity, sum(quantity) AS total FROM orders GROUP BY ROLLUP (quantity % 2, quantity)
SELECT quantity + 1 AS next, coalesce(status, 'all') AS s, max(status) AS m FROM orders GROUP BY ROLLUP (quantity, status)
SELECT CAST(amount AS INT) AS whole, count(*) AS n FROM orders GROUP BY ROLLUP (CAST(amount AS INT)) ORDER BY whole, n
SELECT status, count(*) AS n FROM orders GROUP BY ROLLUP (status) HAVING grouping(status) = 1
SELECT status, count(*) AS n FROM orders GROUP BY ROLLUP (status) HAVING status IS NULL
SELECT status, count(*) AS n FROM orders GROUP BY ROLLUP (status) ORDER BY grouping_id() DESC, status
SELECT status, grouping__id FROM orders GROUP BY ROLLUP (status)
SELECT status, count(DISTINCT amount) AS n, rank() OVER (PARTITION BY grouping(status) ORDER BY count(*)) AS r FROM orders GROUP BY ROLLUP (status)
SELECT status, count(*) AS n FROM orders WHERE id > 9 GROUP BY ROLLUP (status)
SELECT count(*) AS n FROM orders WHERE id > 9 GROUP BY GROUPING SETS (())
SELECT count(*) AS n FROM orders GROUP BY GROUPING SETS ((), ())
SELECT 'x' AS k, count(*) AS n FROM orders GROUP BY ROLLUP (k)
SELECT * FROM (SELECT status, count(*) AS n FROM orders GROUP BY ROLLUP (status)) WHERE status IS NULL
SELECT st, count(*) AS n FROM nested GROUP BY ROLLUP (st)
SELECT id FROM orders GROUP BY ROLLUP (status)
SELECT grouping(status) FROM orders GROUP BY status
SELECT grouping_id() FROM orders
SELECT grouping(id) FROM orders GROUP BY ROLLUP (status)
SELECT grouping_id(status, id) FROM orders GROUP BY ROLLUP (id, status)
SELECT 1 FROM orders GROUP BY ROLLUP (id, ())
SELECT count(*) FROM orders GROUP BY ()
SELECT * FROM (SELECT customer_id, status, amount FROM orders) PIVOT (sum(amount) FOR status IN ('paid', 'open', 'none', NULL))
SELECT * FROM (SELECT customer_id, status, amount FROM orders) PIVOT (sum(amount) AS total, count(*), max(amount) m FOR status IN ('paid' AS p, 'open'))
SELECT * FROM (SELECT customer_id, status FROM orders) PIVOT (count(*) FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status FROM orders) PIVOT (count(status) AS n FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status FROM orders) PIVOT (count(*) AS n, max(status) AS m FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status, amount FROM orders) PIVOT (coalesce(sum(amount), 0) + 1 FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status, day FROM orders) PIVOT (coalesce(max(day), DATE '2000-01-01') FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status, id FROM orders) PIVOT (collect_list(id) FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT customer_id, status, day FROM orders) PIVOT (first(string(day)) FOR status IN ('paid', 'open'))
SELECT * FROM (SELECT status, quantity FROM orders) PIVOT (sum(quantity) FOR status IN ('paid', 'void'))
SELECT * FROM (SELECT status, quantity FROM orders WHERE id > 9) PIVOT (count(quantity) FOR status IN ('paid'))
SELECT * FROM (SELECT customer_id, status, quantity FROM orders) PIVOT (avg(quantity) FOR (customer_id, status) IN ((1, 'paid'), (2, 'paid') AS b, (2, NULL)))
SELECT * FROM (SELECT customer_id, day, quantity FROM orders) PIVOT (sum(quantity) FOR day IN ('2024-01-03', DATE '2024-01-01'))
SELECT paid, id FROM orders PIVOT (sum(amount) FOR status IN ('paid')) WHERE paid > 8
SELECT o.id, paid FROM orders o PIVOT (sum(o.amount) FOR status IN ('paid'))
SELECT * FROM customers JOIN (SELECT customer_id, status, quantity FROM orders) USING (customer_id) PIVOT (sum(quantity) FOR status IN ('paid'))
SELECT * FROM orders PIVOT (amount FOR status IN ('paid'))
SELECT * FROM orders PIVOT (sum(sum(amount)) FOR status IN ('paid'))
SELECT * FROM orders PIVOT (sum(amount) FOR status IN (status))
SELECT * FROM orders PIVOT (sum(amount) FOR id IN (array(1)))
SELECT * FROM orders PIVOT (sum(amount) FOR nothing IN (1))
SELECT * FROM nested PIVOT (sum(n) FOR m IN (map('a', 1)))
SELECT * FROM (SELECT id, t, s, l FROM nums) UNPIVOT (value FOR name IN (t, S, l AS big))
SELECT * FROM (SELECT id, i, m FROM nums) UNPIVOT INCLUDE NULLS (value FOR name IN (i, m))
SELECT u.id, u.value FROM nums UNPIVOT EXCLUDE NULLS (value FOR name IN (i, d)) AS u WHERE name = 'd'
SELECT * FROM (SELECT id, st FROM nested) UNPIVOT (value FOR name IN (st.a))
SELECT * FROM orders UNPIVOT (value FOR name IN (amount, status))
SELECT * FROM orders UNPIVOT (value FOR name IN (amount, day))
SELECT * FROM orders UNPIVOT ((x, y) FOR name IN ((amount, status), (quantity)))
SELECT * FROM orders UNPIVOT (value FOR name IN (nothing))
SELECT id, sum(quantity) OVER w, rank() OVER w AS r FROM orders WINDOW w AS (PARTITION BY customer_id ORDER BY id)
SELECT id, count(*) OVER (a) AS n, min(id) OVER B AS m FROM orders WINDOW a AS (ORDER BY id ROWS 1 PRECEDING), B AS a
SELECT status, sum(count(*)) OVER w AS n FROM orders GROUP BY status HAVING count(*) > 0 WINDOW w AS (ORDER BY status)
SELECT id, row_number() OVER w AS n FROM orders ORDER BY id WINDOW w AS (ORDER BY id DESC)
SELECT rank() OVER w FROM orders
SELECT rank() OVER w FROM orders WINDOW w AS (ORDER BY id), w AS (ORDER BY id)
SELECT rank() OVER w FROM orders WINDOW w AS v
SELECT id, sum(id) OVER (ORDER BY amount RANGE BETWEEN 3.25 PRECEDING AND 0.5 FOLLOWING) AS s FROM orders
SELECT id, sum(id) OVER (ORDER BY d DESC RANGE 3 PRECEDING) AS s FROM nums
SELECT id, sum(id) OVER (DISTRIBUTE BY status SORT BY id) AS s FROM orders
