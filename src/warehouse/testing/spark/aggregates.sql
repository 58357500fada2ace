-- Aggregate and window functions.
SELECT count(*), count(i), count(DISTINCT b), count(i, b), count(DISTINCT b, t), count(NULL), count_if(b), sum(t), sum(l), sum(m), sum(w), sum(f), sum(d), sum(DISTINCT 1) FROM nums
SELECT avg(t), avg(l), avg(m), mean(w), avg(f), avg(d), min(m), max(f), min(b), max(l), round(avg(m), 2), sum(m) / count(*) FROM nums
SELECT count(*), sum(i), avg(m), min(d), collect_list(i), bool_and(b), count_if(b), first(i), stddev(i), median(i), string_agg(string(i)) FROM nums WHERE id > 9
SELECT sum(digits), avg(digits), max(digits), min(s), max(s) FROM texts
SELECT sum(l) FROM edges WHERE l > 0
SELECT sum(m) FROM edges WHERE m > 0
SELECT sum(i), avg(i), min(d), max(d), sum(d), avg(d) FROM edges
SELECT bool_and(b), every(b), bool_or(b), any(b), some(b), min_by(id, d), max_by(b, i), max_by(i, id) FROM nums
SELECT stddev(i), std(d), stddev_samp(m), stddev_pop(i), variance(i), var_samp(d), var_pop(i), median(i), median(m), percentile(d, 0.25) FROM nums
SELECT stddev(i), stddev_pop(i), variance(i) FROM nums WHERE id = 1
SELECT first(i), first_value(i), any_value(i), last(i), last(i, true), last_value(i) IGNORE NULLS FROM nums
SELECT sort_array(collect_list(status)), sort_array(array_agg(quantity)), sort_array(collect_set(status)), string_agg(status, '+'), listagg(status) FROM orders
SELECT sum(amount) FILTER (WHERE status = 'paid'), count(*) FILTER (WHERE quantity > 1), avg(DISTINCT amount), sum(amount * quantity) FROM orders
SELECT status, count(*), sum(amount), max(day) FROM orders GROUP BY status
SELECT upper(status), count(*) FROM orders GROUP BY upper(status) HAVING count(*) > 1
SELECT upper(status) AS s, sum(quantity) AS total FROM orders GROUP BY s HAVING total > 1 ORDER BY total DESC
SELECT month(day), status, count(*) FROM orders GROUP BY 1, 2
SELECT month(day) + 1, concat(status, '!'), count(*) FROM orders GROUP BY month(day), status
SELECT status, quantity > 1, count(*) FROM orders GROUP BY ALL
SELECT 'all' AS label, count(*) FROM orders GROUP BY 1
SELECT 'all' AS label, count(*) FROM orders WHERE id > 9 GROUP BY label
SELECT 'all' AS label, count(*) FROM orders WHERE id > 9 GROUP BY ALL
SELECT status FROM orders GROUP BY status ORDER BY sum(amount) DESC, status
SELECT 1 FROM orders HAVING count(*) > 1
SELECT 1 FROM orders HAVING true
SELECT count(*)
SELECT d, count(*) FROM (SELECT d FROM edges UNION ALL SELECT -d FROM edges WHERE id = 3 UNION ALL SELECT 0D) WHERE d <> 0 GROUP BY d
SELECT id, count(*) FROM orders
SELECT id FROM orders GROUP BY status
SELECT id FROM orders WHERE count(*) > 1
SELECT sum(count(*)) FROM orders
SELECT status FROM orders GROUP BY 2
SELECT sum(day) FROM orders
SELECT id, row_number() OVER (ORDER BY amount, id), rank() OVER (ORDER BY amount), dense_rank() OVER (ORDER BY amount DESC), percent_rank() OVER (ORDER BY amount), cume_dist() OVER (ORDER BY amount), ntile(4) OVER (ORDER BY id) FROM orders
SELECT id, sum(amount) OVER (PARTITION BY status), sum(quantity) OVER (ORDER BY day), avg(amount) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), count(*) OVER (), max(id) OVER (ORDER BY id RANGE BETWEEN CURRENT ROW AND 2 FOLLOWING) FROM orders
SELECT id, lag(amount) OVER (ORDER BY id), lead(status, 2, 'none') OVER (ORDER BY id), lag(amount) IGNORE NULLS OVER (ORDER BY id), first_value(day) OVER (PARTITION BY status ORDER BY id), last(amount, true) OVER (ORDER BY id), nth_value(id, 2) OVER (ORDER BY id), collect_list(status) OVER (ORDER BY id) FROM orders
SELECT id, count(*) OVER (ORDER BY day RANGE BETWEEN 2 PRECEDING AND CURRENT ROW) FROM orders
SELECT status, sum(sum(amount)) OVER (ORDER BY status), rank() OVER (ORDER BY count(*) DESC) FROM orders GROUP BY status
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY status ORDER BY id DESC) AS n FROM orders) WHERE n = 1
SELECT row_number() FROM orders
SELECT id FROM orders WHERE row_number() OVER (ORDER BY id) = 1
SELECT stddev(d), var_pop(d) FROM edges WHERE id < 5
SELECT id, stddev(d), stddev_pop(d) FROM edges WHERE id < 5 GROUP BY id
