#pragma once

#include "bundle/load.h"
#include "warehouse/warehouse.h"

namespace rowcall::service {

// Each principal that is listed ends with exactly its privileges, and others keep theirs.
// Gives the names that are unknown here, which get nothing. Throws Error.
std::set<std::string> apply_grants(const std::vector<bundle::Declared>& all, const Team& team,
                                   const std::function<warehouse::Warehouse&()>& warehouse);

}  // namespace rowcall::service
