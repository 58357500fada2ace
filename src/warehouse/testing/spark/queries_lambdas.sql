-- Lambdas and the functions that take them.
SELECT transform(array(1, 2, NULL), x -> x + 1) AS a, transform(array('a', 'é'), (x, i) -> x || i) AS b, transform(array(), x -> 1) AS c
SELECT id, transform(a, x -> x * n) AS a, transform(sa, (x, i) -> struct(x, i)) AS b, transform(a, x -> NULL) AS c FROM nested
SELECT transform(a, x -> transform(sa, (y, i) -> concat(x, y, i, id))) AS r, transform(a, x -> transform(array(x, 7), x -> -x)) AS s FROM nested
SELECT transform(a, id -> id + nested.id) AS r, transform(array(st), S -> s.b) AS f, transform(a, x -> n) AS c FROM nested
SELECT transform(a, x -> IF(x <> 3, 6 / (x - 3), 0)) AS r, transform(a, x -> CASE WHEN x > 9 THEN 1 div 0 END) AS s FROM nested
SELECT transform(a, x -> 6 / (x - 3)) FROM nested
SELECT transform(a, x -> x + 2147483647) FROM nested
SELECT transform(a, x -> 1 div 0) AS r FROM nested WHERE id = 2
SELECT transform(a, n + 1) AS r FROM nested
SELECT transform(a, (x, y, z) -> x) FROM nested
SELECT transform(a, (x, X) -> x) FROM nested
SELECT transform(m, x -> x) FROM nested
SELECT transform(NULL, x -> x) AS r
SELECT transform(a) FROM nested
SELECT transform(a, x -> y) FROM nested
SELECT transform(a, x -> (SELECT 1)) FROM nested
SELECT upper(x -> x)
SELECT market, transform(sort_array(collect_list(name)), x -> concat(x, market, count(*))) AS r FROM customers GROUP BY market
SELECT transform(a, x -> x + 1) AS r, count(*) AS c FROM nested GROUP BY transform(a, x -> x + 1)
SELECT transform(a, x -> x + n) AS r FROM nested GROUP BY a
SELECT n + 1 AS k, transform(a, x -> x + (n + 1)) AS r FROM nested GROUP BY a, n + 1
SELECT n + 1 AS next, transform(a, x -> x * next) AS r FROM nested
SELECT id, transform(a, x -> x + row_number() OVER (ORDER BY id)) AS r FROM nested
SELECT id, explode(transform(a, x -> x + id)) AS x FROM nested
SELECT id, x FROM nested LATERAL VIEW explode(filter(a, x -> x < n)) AS x
SELECT filter(a, x -> x > 1) AS a, filter(a, (x, i) -> i % 2 = 0) AS b, filter(sa, x -> x IS NULL) AS c, filter(a, x -> NULL) AS d FROM nested
SELECT filter(a, x -> x) FROM nested
SELECT id, exists(a, x -> x > 2) AS a, exists(a, x -> x > 4) AS b, forall(a, x -> x > 0) AS c, forall(a, x -> x > 1) AS d FROM nested
SELECT id FROM nested WHERE exists(sa, x -> x = 'z') OR forall(a, x -> x = id)
SELECT exists(a, x -> 3 div (x - 1) > 0) AS a, forall(a, x -> 3 div (x - 1) > 5) AS b FROM nested
SELECT exists(a, x -> 3 div (x - 1) > 5) AS a FROM nested
SELECT exists(a, (x, i) -> true) FROM nested
SELECT aggregate(a, 0, (s, x) -> s + coalesce(x, n)) AS a, reduce(a, 0, (s, x) -> s + x, s -> s * 10.5) AS b, aggregate(sa, '>', (s, x) -> concat_ws('', s, x)) AS c FROM nested
SELECT aggregate(a, named_struct('total', 0, 'n', 0), (s, x) -> named_struct('total', s.total + nvl(x, 0), 'n', s.n + 1), s -> try_divide(s.total, s.n)) AS r FROM nested
SELECT aggregate(a, CAST(array() AS ARRAY<INT>), (s, x) -> array_append(s, x * id)) AS r, aggregate(a, CAST(NULL AS INT), (s, x) -> greatest(s, x), s -> nvl(s, -1)) AS g FROM nested
SELECT aggregate(array(a, a), 0L, (s, x) -> s + aggregate(x, id, (t, y) -> t + nvl(y, 0))) AS r FROM nested
SELECT aggregate(a, 0L, (s, x) -> x) AS r FROM nested
SELECT aggregate(a, 0, (s, x) -> s + 0.5) FROM nested
SELECT aggregate(a, 0, x -> x) FROM nested
SELECT aggregate(sequence(1, 5000), 0L, (s, x) -> s + x) AS r
SELECT zip_with(a, sa, (x, y) -> concat_ws('-', x, y, id)) AS r, zip_with(a, array(1), (x, y) -> x + y) AS s FROM nested
SELECT map_filter(m, (k, v) -> v >= id - 1) AS r, transform_keys(m, (k, v) -> upper(k) || id) AS k, transform_values(m, (k, v) -> array(v, length(k))) AS v FROM nested
SELECT transform_keys(m, (k, v) -> 1) FROM nested
SELECT transform_keys(m, (k, v) -> v) FROM nested
SELECT transform_keys(m, (k, v) -> m) FROM nested
SELECT map_filter(a, (k, v) -> true) FROM nested
SELECT string(map_zip_with(m, map('z', 'Z', 'x', 'X'), (k, a, b) -> concat_ws(',', k, a, b))) AS r FROM nested
SELECT map_zip_with(map(1, 1), map(1L, 2, 2L, 3), (k, a, b) -> k + nvl(a, 0) + b) AS r
SELECT map_zip_with(map(1, 1), map(array(1), 2), (k, a, b) -> a) AS r
SELECT array_sort(array(5, 6, 1), (l, r) -> CASE WHEN l < r THEN 1 WHEN l > r THEN -1 ELSE 0 END) AS r
SELECT array_sort(a, (l, r) -> abs(nvl(l, 0) - n) - abs(nvl(r, 0) - n)) AS r, array_sort(a) AS s FROM nested
SELECT array_sort(split('bb a ccc dd é 日本 f ggg', ' '), (l, r) -> length(l) - length(r)) AS r
SELECT hex(sha2(string(array_sort(sequence(1, 700), (l, r) -> (l * 37) % 101 - (r * 37) % 101)), 256)) AS r
SELECT array_sort(a, (l, r) -> l < r) FROM nested
SELECT array_sort(a, (l, r) -> 1L) FROM nested
SELECT transform(array(1), x -> x + 1), filter(array(1), (x, i) -> x > i)
SELECT aggregate(array(1), 0, (s, x) -> s + x)
