-- The less common functions of numbers and collections.
SELECT sinh(f), cosh(f), tanh(d), asinh(d), acosh(d), atanh(f), cot(d), sec(d), csc(d), expm1(f), log1p(f), log1p(d), hypot(i, d), rint(m), factorial(i), nanvl(d, 1), nanvl(f, f), nanvl(NULL, i) FROM nums
SELECT asinh(d), acosh(d), atanh(d), cot(-0.0D), csc(0), log1p(-1), rint(d), hypot(d, 1), nanvl(d, -1), nanvl(d, NULL), factorial(20), factorial(21), factorial(0) FROM edges
SELECT floor(m, 1), ceil(m, 1), floor(m, -1), ceiling(i, -1), ceil(d, 2), floor(f, 3), floor(w, 20), ceil(l, -12), floor(t, 0) FROM nums
SELECT width_bucket(d, -10, 10, 4), width_bucket(i, 12, -7, 3), width_bucket(m, 1, 1, 3), width_bucket(m, 0, 5, 0), width_bucket(double('NaN'), 0, 1, 1), width_bucket(double('inf'), 0, 1, 1) FROM nums
SELECT randn() IS NOT NULL, uniform(5, 6), length(randstr(7)), floor(uniform(0D, 1D)), typeof(uniform(0, 10L)), randstr(0) FROM nums
SELECT array_insert(a, 2, n), array_insert(a, -1, 9), array_insert(a, 6, 9), array_insert(a, -6, 9), array_insert(a, 1, NULL), array_insert(a, -4, 1L), array_prepend(a, n), array_prepend(sa, NULL), array_repeat(st, n - 2), array_repeat(NULL, 2), arrays_overlap(a, array(1, 7)), arrays_overlap(a, array(8)), arrays_overlap(array(5, NULL), a), sort_array(shuffle(a)) FROM nested
SELECT array_insert(a, 0, 1) FROM nested
SELECT arrays_zip(a, sa), arrays_zip(a, array(n)), map_entries(m), map_from_entries(map_entries(m)), map_concat(m, map('z', 1.5)), map_concat(), map_from_entries(array(struct(1, n), NULL)) FROM nested
SELECT map_concat(m, m) FROM nested
SELECT map_from_entries(array(struct(nullif(n, 1), 1))) FROM nested
SELECT TRY_CAST(array(digits, s) AS ARRAY<INT>), TRY_CAST(struct(s, n) AS STRUCT<a: INT, b: STRING>) FROM texts
