#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "warehouse/duckdb/database.h"
#include "warehouse/files/draft.h"

namespace rowcall::warehouse {

// Writes the rows of `query`, which is DuckDB's SQL, to disk. Null if the mode leaves nothing to do. Throws Error.
std::unique_ptr<Draft> draft_files(Connection& connection, const std::string& query, const sql::FileWrite& write,
                                   const Locations& locations, const DraftNotes& notes, const std::stop_token& stop);

}  // namespace rowcall::warehouse
