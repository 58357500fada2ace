#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "warehouse/row_source.h"

namespace rowcall::warehouse {

// DuckDB's readers, in a database of their own, so that no file can harm the warehouse. They get a file that is already
// open, never a user's path. Every call and every reader throws Error. Safe to use from many threads.
class FileEngine {
 public:
  // Each row is one line's text, without its end or a byte-order mark; NULL for an empty line. `encoding` is utf-8,
  // utf-16 or latin-1.
  RowSource::Reader lines(Descriptor file, bool is_gzip, const std::string& encoding);

  std::vector<sql::Field> parquet_columns(const Descriptor& file);
  // Takes some of the file's columns, as the call above gives them.
  RowSource::Reader parquet_rows(Descriptor file, const std::vector<sql::Field>& columns);

 private:
  struct Instance;
  class Link;

  std::mutex mutex_;
  std::shared_ptr<Instance> instance_;
};

}  // namespace rowcall::warehouse
