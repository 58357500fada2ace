-- The less common aggregates.
SELECT bit_and(i), bit_or(t), bit_xor(l), bit_xor(DISTINCT id % 2), bit_and(i) FILTER (WHERE false), try_sum(i), try_sum(m), try_sum(d), try_avg(i), try_avg(m), approx_count_distinct(b), approx_count_distinct(i, 0.01) FROM nums
SELECT try_sum(l) FILTER (WHERE l > 0), try_sum(m) FILTER (WHERE m > 0), try_sum(l) FILTER (WHERE id > 2), try_avg(m) FILTER (WHERE m > 0) FROM edges
SELECT round(corr(i, d), 10), round(covar_pop(i, d), 8), round(covar_samp(i, d), 8), regr_count(i, d), round(regr_avgx(i, d), 8), regr_avgy(m, d), round(regr_slope(i, d), 10), round(regr_intercept(i, d), 10), round(regr_r2(i, d), 10), round(regr_sxx(i, d), 6), round(regr_syy(i, d), 8), round(regr_sxy(i, d), 8), round(skewness(d), 10), round(kurtosis(i), 10) FROM nums
SELECT g, covar_pop(y, x), covar_samp(y, x), regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), skewness(x), kurtosis(x)
  FROM VALUES (1, 1D, 2D), (2, NULL, 1), (2, 1, NULL), (3, 1, 5), (3, 2, 5), (4, 5, 1), (4, 5, 2), (5, 1, double('NaN')), (5, 2, 3), (6, 1, double('inf')), (6, 2, 3) AS t(g, y, x) GROUP BY g
SELECT corr(i, d), corr(i, d) FILTER (WHERE false) FROM nums WHERE id = 1
SELECT corr(i, 1) FROM nums
SELECT corr(id, d) FROM edges WHERE id < 5
SELECT mode(status), mode(amount), mode(customer_id, true), mode() WITHIN GROUP (ORDER BY customer_id), mode() WITHIN GROUP (ORDER BY customer_id DESC), mode(day) FILTER (WHERE false), mode(array(status)) FROM orders
SELECT percentile(quantity, array(0, 0.3, 1)), percentile(amount, 0.5, id), percentile(quantity, 0.4, id - 1), percentile_cont(0.3) WITHIN GROUP (ORDER BY quantity), percentile_cont(0.3) WITHIN GROUP (ORDER BY quantity DESC), percentile_disc(0.4) WITHIN GROUP (ORDER BY quantity), percentile_disc(0.4) WITHIN GROUP (ORDER BY amount DESC), percentile_disc(0) WITHIN GROUP (ORDER BY quantity), percentile(DISTINCT amount, array(0.5)), percentile(id, array(0.5)) FILTER (WHERE false) FROM orders
SELECT percentile(id, 0.5, -1) FROM orders
SELECT percentile_approx(quantity, 0.5), approx_percentile(amount, array(0, 0.2, 0.21, 0.6, 1)), percentile_approx(day, 0.5, 1000), percentile_approx(id, 0.5) FILTER (WHERE false), percentile_approx(id, array(0.5, 0.51)) FROM orders
SELECT percentile_approx(id, array(0.01, 0.07, 0.29, 0.5, 0.999)) FROM range(100)
SELECT percentile_approx(id, 1.5) FROM orders
SELECT id, percentile_cont(0.5) WITHIN GROUP (ORDER BY quantity) OVER (PARTITION BY customer_id), bit_or(quantity) OVER (ORDER BY id), regr_count(amount, quantity) OVER (ORDER BY id), percentile_approx(quantity, 0.5) OVER (ORDER BY id), mode(status, true) OVER (ORDER BY id) FROM orders
SELECT listagg(status, ',') WITHIN GROUP (ORDER BY id DESC), string_agg(id, '') WITHIN GROUP (ORDER BY amount DESC NULLS FIRST, id), listagg(DISTINCT status, '|') WITHIN GROUP (ORDER BY status), listagg(id) WITHIN GROUP (ORDER BY day, id) FILTER (WHERE id > 1) FROM orders
SELECT listagg(DISTINCT status) WITHIN GROUP (ORDER BY id) FROM orders
SELECT sum(id) WITHIN GROUP (ORDER BY id) FROM orders
SELECT percentile_cont(0.5) FROM orders
