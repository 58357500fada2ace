#pragma once

#include "bundle/load.h"
#include "bundle/substitution.h"

namespace rowcall::bundle {

// The catalogs, schemas and volumes of `resources`, in that order.
std::vector<Declared> read_declared(model::Node& resources, Substitution& substitution, model::Report& report);

}  // namespace rowcall::bundle
