#pragma once

#include <vector>

#include "warehouse/duckdb/database.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

std::vector<sql::Field> typed_columns(const ProvidedTable& table);

// Adds the table function provided(index, run_id), which reads the table at that index. `run_id` may be NULL.
void register_provided_tables(Database& database, std::vector<ProvidedTable> tables);

}  // namespace rowcall::warehouse
