#pragma once

#include <map>
#include <set>

#include "sql/plan/nodes.h"

namespace rowcall::sql {

// By relation, the columns that a query's result depends on.
std::map<int, std::set<std::size_t>> used_columns(const NodePtr& root);

}  // namespace rowcall::sql
