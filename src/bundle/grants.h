#pragma once

#include "bundle/load.h"
#include "bundle/substitution.h"

namespace rowcall::bundle {

// The catalogs, schemas and volumes of `resources` that have grants, in that order.
std::vector<Granted> read_grants(model::Node& resources, Substitution& substitution, model::Report& report);

}  // namespace rowcall::bundle
