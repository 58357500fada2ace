#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/volumes.h"
#include "sql/file_request.h"
#include "warehouse/duckdb/file_engine.h"
#include "warehouse/files/arrivals.h"
#include "warehouse/row_source.h"

namespace rowcall::warehouse {

struct FileTable {
  RowSource rows;          // The last column is `_metadata`. For COPY INTO with nothing to load, there are none.
  sql::FoundFiles listed;  // Without its table.
};

// Lists the files, without those that are `loaded` or unfinished, and reads them through if their columns must be
// inferred. Throws Error.
FileTable file_table(FileEngine& engine, const Volumes& volumes, const sql::FileRequest& request,
                     const KnownFiles& known, const std::stop_token& stop);

}  // namespace rowcall::warehouse
