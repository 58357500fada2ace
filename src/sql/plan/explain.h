#pragma once

#include "sql/plan/plan.h"

namespace rowcall::sql {

// A line for each node, with what it reads indented under it.
std::string explain(const Plan& plan);

}  // namespace rowcall::sql
