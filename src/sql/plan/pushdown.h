#pragma once

#include "sql/plan/nodes.h"

// Pushdown. Copies a WHERE's tests of columns against constants, and a LIMIT, into the scan of a table that has a
// provider:   Select(a = 1, Scan(t))   becomes   Select(a = 1, Scan(t, [a = 1]))
// It stops where a row's fate depends on the other rows: at a LIMIT, a grouping, a window or a row numbering.
namespace rowcall::sql {

NodePtr push_filters(const NodePtr& root);

}  // namespace rowcall::sql
