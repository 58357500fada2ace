#pragma once

#include <vector>

#include "service/home/home.h"
#include "warehouse/warehouse.h"

namespace rowcall::service {

// system.rowcall.runs, tasks and iterations. Each scan reads the run store through a connection of its own.
std::vector<warehouse::SystemTable> system_tables(const Home& home);

}  // namespace rowcall::service
