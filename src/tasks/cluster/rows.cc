#include "tasks/cluster/rows.h"

#include "sql/syntax/parse.h"
#include "warehouse/arrow_values.h"
#include "warehouse/arrow_wire.h"

namespace rowcall::tasks {
namespace {

using sql::Kind;
using sql::Type;

std::vector<sql::Field> fields_of(const Json& columns) {
  std::vector<sql::Field> fields;
  for (const Json& column : columns)
    fields.push_back({column.at(0), sql::parse_type(column.at(1).get_ref<const std::string&>(), 0)});
  return fields;
}

warehouse::ArrowBatch decode(std::string_view batch, const Type& row) try {
  return warehouse::decode_arrow(std::string(batch), row);
} catch (const Error&) {
  throw Error("INVALID_RESULT", "the cluster sent rows that do not fit their columns");
}

}  // namespace

std::vector<Column> cluster_columns(const Json& columns) {
  std::vector<Column> result;
  for (const sql::Field& field : fields_of(columns)) result.push_back({field.name, to_string(field.type)});
  return result;
}

ClusterRows::ClusterRows(const Json& columns, const warehouse::ResultSink& sink)
    : row_(Type::nested(Kind::structure, fields_of(columns))), sink_(sink) {
  sink_.begin(cluster_columns(columns));
}

bool ClusterRows::add(std::string_view batch) const { return sink_.batch(*decode(batch, row_)); }

void TableSink::begin(const std::vector<Column>& columns) {
  table = Table{columns};
  row_ = Type::nested(Kind::structure, warehouse::fields_of(columns));
  bytes_ = 0;
}

bool TableSink::add(const ArrowArray& batch) {
  for (std::int64_t row = 0; row < batch.length && !table->cut; ++row) {
    std::string json;
    append_json(json, warehouse::arrow_value(batch, row_, row), row_);
    bytes_ += json.size();
    table->cut = table->rows.size() == limit_.rows || bytes_ > limit_.bytes;
    if (!table->cut) table->rows.push_back(std::move(json));
  }
  return !table->cut;
}

}  // namespace rowcall::tasks
