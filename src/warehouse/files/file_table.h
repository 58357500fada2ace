#pragma once

#include <stop_token>

#include "base/locations.h"
#include "sql/file_request.h"
#include "warehouse/duckdb/parquet_engine.h"
#include "warehouse/files/arrivals.h"

namespace rowcall::warehouse {

// Lists the files, without those that are `loaded` or unfinished, and reads them through if their columns must be
// inferred. Throws Error.
sql::FoundFiles find_files(ParquetEngine& engine, const Locations& locations, const sql::FileRequest& request,
                           const KnownFiles& known, const std::stop_token& stop);

}  // namespace rowcall::warehouse
