#pragma once

#include "bundle/load.h"
#include "service/warehouses/warehouses.h"

namespace rowcall::service {

// Creates in the embedded warehouse those that it lacks, and what is to hold them. They belong to the home's owner.
// Throws Error.
void create_declared(const std::vector<bundle::Declared>& all, Warehouses& warehouses, const Project& project);

}  // namespace rowcall::service
