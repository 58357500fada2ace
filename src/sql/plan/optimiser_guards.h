#pragma once

#include "sql/plan/bound_expression.h"

// Spellings that keep DuckDB's optimiser from rewrites that change the answer. Each has a case in
// warehouse/engine_faults_test.cc.
namespace rowcall::sql {

// The same value, of which DuckDB knows neither the range nor how it was computed.
BoundPtr opaque(const BoundPtr& expr);

// For the first key of a sort. With a LIMIT, DuckDB may drop rows at the scan that sort too late. Below an outer join
// their partners then come out with NULL, which is wrong where NULL sorts first. Such a key must be opaque.
bool takes_top_n_filter(const BoundExpression& key);

// For the condition of an anti join. Where the columns' ranges make an inequality always true, DuckDB drops every
// row, although the other side may have none.
BoundPtr with_opaque_inequalities(const BoundPtr& test);

// For an AND anywhere but in a plain filter. DuckDB turns `a = b OR (a IS NULL AND b IS NULL)` into a test that is
// false where that is NULL.
BoundPtr with_opaque_null_tests(const BoundPtr& conjunction);

// With `a IS DISTINCT FROM 1 OR a = 2`, DuckDB skips the row groups in which `a` is all NULL. So what such an
// expression compares must not be a bare column.
bool is_distinct_from(const BoundExpression& expr);

// DuckDB turns a long IN list into a join, and notes the places of the columns. Reading a struct's fields as columns of
// their own then moves them. So a statement that has both must read its structs whole.
bool is_long_in_list(const BoundExpression& expr);

}  // namespace rowcall::sql
