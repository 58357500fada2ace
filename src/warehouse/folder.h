#pragma once

#include "base/files.h"

// The warehouse's files: `format` with the version, and one DuckDB database with its log.
namespace rowcall::warehouse {

// Creates what is missing in a way that a crash cannot leave half done, and gives the database's file.
// Throws Error, and changes nothing, if the format is one that this release does not know.
fs::path prepare_folder(const fs::path& folder);

// Nothing may be writing meanwhile.
void copy_folder(const fs::path& from, const fs::path& to);

}  // namespace rowcall::warehouse
