#pragma once

#include "base/json.h"
#include "sql/catalog.h"

// Between a table's definition and the log's action `metaData`. These throw Error for what Rowcall cannot read or
// write.
namespace rowcall::warehouse {

struct DeltaSchema {
  explicit DeltaSchema(const Json& metadata);

  bool is_partition(std::size_t column) const;

  Json fields;  // As the log has them.
  std::vector<sql::Field> columns;
  std::vector<sql::Field> stored;  // The same, under the names that files and actions give them.
  std::vector<std::size_t> partitions;
  bool is_mapped;
};

sql::Object table_of(const Json& metadata);
// `before` is null for a new table. With `keeps_files`, the files that are there must stay readable.
Json metadata_of(const sql::Object& table, const Json& before, bool keeps_files);

// As an action gives it.
Json partition_text(const sql::Value& value, const sql::Type& type);

// Calls `visit` with each field of a type, at any depth. Its second argument is true for a column.
void visit_fields(const Json& fields, const std::function<void(const Json&, bool)>& visit);

}  // namespace rowcall::warehouse
