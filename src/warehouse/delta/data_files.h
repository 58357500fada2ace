#pragma once

#include "warehouse/delta/log.h"
#include "warehouse/delta/metadata.h"
#include "warehouse/duckdb/database.h"

namespace rowcall::warehouse {

// Writes the Parquet files of one commit. They are removed with this object, unless they are kept.
class DataFiles {
 public:
  DataFiles(Connection& connection, const Location& folder, const DeltaSchema& schema, const std::stop_token& stop)
      : connection_(connection), folder_(folder), schema_(schema), stop_(stop) {}
  DataFiles(const DataFiles&) = delete;
  DataFiles& operator=(const DataFiles&) = delete;
  ~DataFiles();

  // Of a temporary table with the schema's columns. One of changes has their type after those. Throws Error.
  std::vector<LogFile> write(std::string table, bool are_changes);
  void keep() { written_.clear(); }

 private:
  LogFile write_file(const std::string& table, const Row& summary, bool are_changes);

  Connection& connection_;
  const Location& folder_;
  const DeltaSchema& schema_;
  const std::stop_token& stop_;
  std::vector<fs::path> written_;
};

}  // namespace rowcall::warehouse
