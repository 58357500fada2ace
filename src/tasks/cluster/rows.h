#pragma once

#include <string_view>

#include "base/json.h"
#include "sql/values/type.h"
#include "warehouse/session.h"

namespace rowcall::tasks {

// [[name, type], ...], with the types spelled as the embedded warehouse spells them.
std::vector<Column> cluster_columns(const Json& columns);

// Takes Spark's Arrow batches, as python/rowcall_worker/cluster/rows.py sends them, to a sink that outlives it.
class ClusterRows {
 public:
  ClusterRows(const Json& columns, const warehouse::ResultSink& sink);

  // Gives whether the sink wants more. Throws Error if the batch does not fit the columns.
  bool add(std::string_view batch) const;

 private:
  sql::Type row_;
  const warehouse::ResultSink& sink_;
};

// Values are written by the embedded warehouse's own code, so that one value has one JSON.
class TableSink {
 public:
  explicit TableSink(warehouse::RowLimit limit) : limit_(limit) {}
  TableSink(const TableSink&) = delete;
  TableSink& operator=(const TableSink&) = delete;

  const warehouse::ResultSink sink{std::bind_front(&TableSink::begin, this), std::bind_front(&TableSink::add, this)};
  std::optional<Table> table;

 private:
  void begin(const std::vector<Column>& columns);
  bool add(const ArrowArray& batch);

  warehouse::RowLimit limit_;
  sql::Type row_;
  std::size_t bytes_ = 0;
};

}  // namespace rowcall::tasks
