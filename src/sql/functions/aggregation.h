#pragma once

#include "sql/functions/registry.h"

// Building blocks of aggregate functions. Each keeps the call's DISTINCT, FILTER and OVER.
namespace rowcall::sql {

// One of DuckDB's aggregates, on the rows where `present` is not NULL, in the order of the call's WITHIN GROUP.
BoundPtr aggregate(const Call& call, Type type, std::string_view name, const BoundList& operands,
                   const BoundPtr& present = nullptr);

// Another aggregate of the registry.
BoundPtr other_aggregate(Call call, std::string_view name, BoundList operands);

// The kernel on an array of the group's values that are not NULL, and on any `constants`. Refuses OVER, where each row
// would hold a copy.
BoundPtr over_all_values(const Call& call, Type result, Kernel kernel, const BoundPtr& value, BoundList constants = {});

// Moves the one key of WITHIN GROUP to the front of the arguments, and tells whether it descends.
bool take_order(Call& call);

}  // namespace rowcall::sql
