#pragma once

#include <optional>
#include <string>

#include "sql/source.h"
#include "sql/values/type.h"

namespace rowcall::sql {

// Where the rows of a plan's query go. Its column c0 names each row's partition folder.
struct FileWrite {
  // What to do if the path exists.
  enum class Mode { error, ignore, append, overwrite, overwrite_partitions };

  std::string path;
  Mode mode = Mode::error;
  bool is_partitioned = false;
  std::string extension;
  std::string name;  // In the names of a stream's files, so that a batch which comes again replaces its own.

  // In DuckDB's SQL.
  std::string values;     // The select list for a file.
  std::string condition;  // That its rows meet.
  std::string format;     // The options of COPY.
  std::optional<std::string> header;
};

// An item of a select list in DuckDB's SQL, which gives the column at that index as Parquet is to hold it.
std::string parquet_column(std::size_t index, const Field& column, Offset offset = 0);

}  // namespace rowcall::sql
