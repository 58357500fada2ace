#pragma once

#include <vector>

#include "sql/binder/unnesting.h"

namespace rowcall::sql {

bool uses_position(const BoundPtr& expr);

// These give row positions their value, by a subquery that numbers the rows as they come, and have seeded calls
// evaluated in that order. Each takes the next numbers of relations, if it needs any. The first two change which
// columns are the query's own.
// For WHERE. Its other random tests move to a subquery too, or DuckDB would make them before a join, a window or
// DISTINCT.
void position_inputs(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                     int& relations);
// For the keys, or else the first generator.
void position_sources(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                      int& relations);
// Applies the generators, and numbers the rows after the last.
void position_results(logical::Select& clauses, std::vector<Unnesting>& generators, const Unnesting::IsInput& is_column,
                      int& relations);

}  // namespace rowcall::sql
