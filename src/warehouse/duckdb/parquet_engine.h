#pragma once

#include <memory>
#include <mutex>
#include <stop_token>

#include "base/descriptor.h"
#include "sql/plan/nodes.h"
#include "warehouse/duckdb/batch.h"

namespace rowcall::warehouse {

// DuckDB's reader of Parquet, in a database of its own, so that no file can harm the warehouse. It gets files that are
// already open, never a user's path. Every call and every reader throws Error. Safe to use from many threads.
class ParquetEngine {
 public:
  using Schema = std::shared_ptr<const std::vector<sql::Field>>;

  // One for each file. Files with the same columns share theirs.
  std::vector<Schema> schemas(const std::vector<Descriptor>& files);
  enum class Numbering { none, files, rows };
  static constexpr int row_bits = 40;

  // The files have one schema, into which `columns` and the filters point. The batches have one more column. As far as
  // they are asked for, its `row_bits` hold a row's place in its file, and those above them the file's in `files`.
  BatchReader read(std::vector<Descriptor> files, const std::vector<sql::Field>& schema,
                   const std::vector<std::size_t>& columns, std::vector<sql::ColumnFilter> filters, Numbering numbering,
                   const std::stop_token& stop);

 private:
  struct Instance;
  class Link;

  std::mutex mutex_;
  std::shared_ptr<Instance> instance_;
};

}  // namespace rowcall::warehouse
