#pragma once

#include <vector>

#include "sql/resolve/resolver.h"

// DuckDB keeps the first rows of each partition without a sort, but only if the filter reaches row_number itself. The
// cast from its BIGINT to Spark's INT would be in the way, so it moves from a subquery to the query that reads it.
namespace rowcall::sql {

// Gives the columns that are now BIGINT for DuckDB.
std::vector<std::size_t> widen_row_numbers(Relation& relation);
void narrow_row_numbers(Source& source, const std::vector<std::size_t>& columns);

}  // namespace rowcall::sql
