#pragma once

#include "base/files.h"
#include "warehouse/duckdb/database.h"

// The warehouse's files: `format` with the version, and one DuckDB database with its log.
namespace rowcall::warehouse {

// Creates what is missing, or migrates an earlier format, in a way that a crash cannot leave half done. Gives the
// database's file. Throws Error, and changes nothing, if the format is one that this release does not know.
fs::path prepare_folder(const fs::path& folder);

// `mark` is from Database::mark_for_copy.
void copy_folder(const Database& database, std::int64_t mark, const fs::path& to);

// Where to make a database that then takes the place of the warehouse's, in one step. Both must be closed for that.
fs::path draft_database(const fs::path& folder);
void adopt_draft_database(const fs::path& folder);
void remove_draft_database(const fs::path& folder);

}  // namespace rowcall::warehouse
