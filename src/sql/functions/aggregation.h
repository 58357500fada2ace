#pragma once

#include "sql/functions/registry.h"

// Building blocks of aggregate functions. Each keeps the call's DISTINCT, FILTER and OVER.
namespace rowcall::sql {

// One of DuckDB's aggregates, on the rows where `present` is not NULL, in the order of the call's WITHIN GROUP.
TermPtr aggregate(const Call& call, Type type, std::string_view name, const Terms& operands,
                  const TermPtr& present = nullptr);

// Another aggregate of the registry.
TermPtr other_aggregate(Call call, std::string_view name, Terms operands);

// The kernel on an array of the group's values that are not NULL, and on any `constants`. Refuses OVER, where each row
// would hold a copy.
TermPtr over_all_values(const Call& call, Type result, Kernel kernel, const TermPtr& value, Terms constants = {});

// Moves the one key of WITHIN GROUP to the front of the arguments, and tells whether it descends.
bool take_order(Call& call);

}  // namespace rowcall::sql
