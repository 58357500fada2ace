#pragma once

#include <map>
#include <set>

#include "sql/plan/nodes.h"

namespace rowcall::sql {

inline constexpr std::size_t every_column = SIZE_MAX;

// Of what follows FROM. Negative for a join, and for any other node.
int relation_of(const Node& from);

// By relation, the columns that a query's result depends on.
std::map<int, std::set<std::size_t>> used_columns(const NodePtr& root);

}  // namespace rowcall::sql
