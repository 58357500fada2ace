-- Generators in the select list, LATERAL VIEW and FROM.
SELECT id, explode(m) FROM nested
SELECT id, explode_outer(m) FROM nested
SELECT id, explode(m) AS (k, v), n FROM nested
SELECT explode(m) AS k FROM nested
SELECT explode(a) AS (x, y) FROM nested
SELECT explode(a) AS (x) FROM nested
SELECT id AS (x, y) FROM nested
SELECT id, posexplode(a) FROM nested
SELECT id, posexplode_outer(a) FROM nested
SELECT id, posexplode(m) FROM nested
SELECT id, posexplode_outer(m) (p, k, v) FROM nested
SELECT id, inline(array(st, st)) FROM nested
SELECT id, inline_outer(IF(id = 1, array(st, NULL), NULL)) FROM nested
SELECT inline(array(struct(1, 'a'), struct(2, 'é')))
SELECT inline(a) FROM nested
SELECT explode(id) FROM nested
SELECT explode(NULL)
SELECT explode(array())
SELECT explode_outer(array())
SELECT explode(array(st)) FROM nested
SELECT explode(a, a) FROM nested
SELECT stack(2, 1, 2, 3)
SELECT stack(3, 1, 'a', 2)
SELECT stack(4, 1)
SELECT id, stack(2, 'i', i, 'none', NULL) AS (name, value) FROM nums
SELECT stack(2, NULL, 'x')
SELECT stack(2, 1, 'a')
SELECT stack(2, 1, 2L)
SELECT stack(0, 1)
SELECT stack(id, 1) FROM nums
SELECT stack(2L, 1, 2)
SELECT stack(2)
SELECT id, json_tuple(j, 'a', 'Name', 'name', 'n', 't', 'a') FROM docs
SELECT json_tuple('{"a": 1.50, "b": [1.50, {"c": 1e2}], "a.b": "x", "d": 1, "d": 2, "e": 1, "e": null}', 'a', 'b', 'a.b', 'd', 'e', CAST(NULL AS STRING))
SELECT json_tuple('{"a": 1, "b": ', 'a')
SELECT json_tuple('{"a": 1}')
SELECT json_tuple('{"a": 1}', 1)
SELECT json_tuple('{"a": 1}', NULL)
SELECT id, x, y FROM docs LATERAL VIEW json_tuple(j, 'a', 'Name') t AS x, y
SELECT id, explode(a), explode(sa) FROM nested
SELECT explode(a) + 1 FROM nested
SELECT explode(explode(array(a))) FROM nested
SELECT id FROM nested WHERE explode(a) = 1
SELECT id FROM nested ORDER BY explode(a)
SELECT count(*) FROM nested GROUP BY explode(a)
SELECT id, explode(a) AS x FROM nested ORDER BY x DESC NULLS LAST, id
SELECT explode(a) AS x FROM nested ORDER BY id DESC, x
SELECT posexplode(a) FROM nested ORDER BY id DESC, pos DESC
SELECT DISTINCT explode(a) FROM nested
SELECT DISTINCT id, posexplode(array(1, 1)) FROM nested
SELECT explode(array(st, st)) AS x FROM nested ORDER BY x
SELECT explode(a) AS x, x + 1 AS y FROM nested
SELECT explode(a) AS x, count(*) OVER () AS c FROM nested
SELECT market, explode(sort_array(collect_list(name))) AS name FROM customers GROUP BY market
SELECT posexplode(array(min(id), max(id))), count(*) AS n FROM orders
SELECT explode(a) AS x FROM nested ORDER BY x LIMIT 3 OFFSET 1
SELECT * FROM nested LATERAL VIEW posexplode(a) t AS p, x
SELECT id, t.* FROM nested LATERAL VIEW OUTER posexplode(m) t
SELECT id, t.key, value FROM nested LATERAL VIEW explode(m) t
SELECT id, k, v FROM nested LATERAL VIEW OUTER explode(m) AS k, v
SELECT id, k, v FROM nested LATERAL VIEW explode(m) t k, v
SELECT id, t.* FROM nested LATERAL VIEW OUTER inline(IF(id > 2, array(st), NULL)) t
SELECT id, t.* FROM nums LATERAL VIEW stack(2, 'a', i, 'b', -i) t AS name, value
SELECT id, x, y FROM nested LATERAL VIEW explode(array(a, a)) p AS x LATERAL VIEW OUTER explode(x) q AS y
SELECT id FROM nested LATERAL VIEW explode(m) t AS k
SELECT id FROM nested LATERAL VIEW upper('a') t AS k
SELECT id FROM nested LATERAL VIEW nothing('a') t AS k
SELECT id, x FROM nested LATERAL VIEW explode(a) t AS x WHERE x > 1
SELECT 1 AS one, x LATERAL VIEW explode(array(1, 2)) t AS x
SELECT * FROM explode(map(1, 'a', 2, NULL))
SELECT * FROM posexplode(array('a', NULL)) AS t(p, x)
SELECT * FROM posexplode_outer(array())
SELECT * FROM inline(array(named_struct('a', 1, 'b', 'x'), NULL))
SELECT * FROM inline_outer(CAST(NULL AS ARRAY<STRUCT<a: INT>>))
SELECT * FROM stack(2, 1, 2, 3)
SELECT * FROM json_tuple('{"a": 1}', 'a', 'b')
SELECT * FROM explode(collection => array(1, 2))
SELECT * FROM explode(array(1)) t(a, b)
SELECT id, t.* FROM nested, LATERAL posexplode(a) t
SELECT id, t.* FROM nested LEFT JOIN LATERAL explode(a) t ON true
SELECT id, t.* FROM nested LEFT JOIN LATERAL explode(a) t ON col > 1
SELECT * FROM LATERAL explode(array(1, 2))
SELECT id, (SELECT sum(x) FROM explode(a) t(x)) AS total FROM nested
SELECT id, x FROM (SELECT id, explode(a) AS x FROM nested) WHERE x = 3
