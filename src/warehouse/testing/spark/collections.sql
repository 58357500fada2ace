-- Arrays, maps and structs.
SELECT * FROM nested
SELECT array(), array(1, 2.5), array(n, NULL), array(array(n), array()), map(id, sa), map(), struct(id, n AS k, 1), named_struct('x', a, 'y', st), (id, n), array(st), array(m) FROM nested
SELECT st.a, st.b, nested.st.a, st['b'], m['x'], m.y, m['none'], array(st, st).b, get(a, 0), get(a, -1), try_element_at(a, -1), try_element_at(sa, 2), element_at(m, 'y') FROM nested
SELECT st.* FROM nested
SELECT a[0], element_at(a, 1), element_at(a, -1) FROM nested WHERE size(a) > 0
SELECT a[0] FROM nested
SELECT element_at(a, 2) FROM nested
SELECT element_at(a, 0) FROM nested
SELECT st.c FROM nested
SELECT id.c FROM nested
SELECT map(n, 1) FROM nested
SELECT map(id, 1, 1, 2) FROM nested
SELECT size(a), cardinality(m), array_size(sa), array_contains(a, n), array_contains(a, 9), array_position(a, n), array_remove(a, 3), array_append(a, n), array_compact(a), array_distinct(a) FROM nested
SELECT array_union(a, array(1, 9)), array_intersect(a, array(3, NULL)), array_except(a, array(1)), sort_array(a), sort_array(sa, false), array_sort(a), array_min(a), array_max(sa), reverse(a), concat(a, array(7L)), a || a FROM nested
SELECT slice(a, 2, 2), slice(a, -1, 5), flatten(array(a, array(0))), array_join(sa, '-'), array_join(sa, '-', '?'), sequence(1, n), sequence(n, 0, -2), sequence(n, 2) FROM nested
SELECT sequence(1, n, -1) FROM nested
SELECT map_keys(m), map_values(m), map_contains_key(m, 'x'), map_from_arrays(array('k', 'l'), array(id, n)) FROM nested
SELECT string(a), string(m), string(st), CAST(a AS ARRAY<STRING>), CAST(st AS STRUCT<x: DOUBLE, y: STRING>), CAST(m AS MAP<STRING, BIGINT>), CAST(st AS STRUCT<x: INT, y: STRING>) FROM nested
SELECT CAST(sa AS ARRAY<INT>) FROM nested
SELECT a = array(5), a < array(3, 1, 0), st = named_struct('a', 1, 'b', NULL), a <=> NULL, a IN (array(5), array()), coalesce(a, array(0)), if(id = 1, st, NULL), if(id = 3, m, map('q', 0)) FROM nested
SELECT m = m FROM nested
SELECT id FROM nested ORDER BY a
SELECT id FROM nested ORDER BY st DESC
SELECT st, count(*) FROM nested GROUP BY st
SELECT DISTINCT a FROM nested
SELECT min(a), max(st), count(DISTINCT st), count(m) FROM nested
SELECT id, explode(a) FROM nested
SELECT id, explode_outer(sa) AS item FROM nested
SELECT id, x FROM nested LATERAL VIEW explode(a) e AS x WHERE x > 1
SELECT id, e.x FROM nested LATERAL VIEW OUTER explode(sa) e AS x
SELECT * FROM explode(array(struct(1 AS a), NULL))
SELECT explode(array(array(1), array(2, 3)))
SELECT explode(collect_list(id)) FROM nested
SELECT 1 + explode(a) FROM nested
SELECT size(NULL)
SELECT sort_array(a, id > 1) FROM nested
SELECT a = sa FROM nested
