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

// For streams, which settle their columns once and choose their files themselves.
struct FileColumns {
  std::vector<sql::Field> stored;
  std::vector<sql::Field> partitions;
};
FileColumns columns_of_files(ParquetEngine& engine, const FileOptions& options, std::vector<DataFile> files,
                             const std::stop_token& stop);
void apply_hints(FileColumns& columns, const std::vector<sql::Hint>& hints);
sql::ObjectPtr table_of_files(ParquetEngine& engine, const Locations& locations, const sql::FileRequest& request,
                              FileOptions options, std::vector<DataFile> files, FileColumns columns,
                              const std::stop_token& stop);

}  // namespace rowcall::warehouse
