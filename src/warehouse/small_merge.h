#pragma once

#include "warehouse/duckdb/registry.h"
#include "warehouse/history/history.h"

namespace rowcall::warehouse {

// Does what the steps of the write's plan would, in half the statements, since DuckDB's time on so few rows goes to
// planning. `fates` is the query of sql::SmallMerge. Throws Error where the steps would, though not always theirs.
void run_small_merge(Connection& connection, Registry& registry, const sql::Printed& fates, Write& write,
                     const std::stop_token& stop);

}  // namespace rowcall::warehouse
