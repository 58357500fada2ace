#include "warehouse/tables/table_provider.h"

#include "sql/syntax/parse.h"

namespace rowcall::warehouse {

std::vector<sql::Field> TableProvider::columns(const ScanRequest& request) const {
  std::vector<sql::Field> chosen;
  chosen.reserve(request.columns.size());
  for (const std::size_t index : request.columns) chosen.push_back(columns_[index]);
  return chosen;
}

sql::Object provided_table(sql::Path path, const TableProviderPtr& provider) {
  sql::Object table{
      .kind = sql::ObjectKind::table, .path = std::move(path), .is_read_only = true, .provider = provider};
  for (const sql::Field& field : provider->columns()) table.columns.push_back({field.name, field.type});
  return table;
}

std::vector<sql::Field> typed_columns(const std::vector<Column>& columns) {
  std::vector<sql::Field> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.push_back({column.name, sql::parse_type(column.type, 0)});
  return fields;
}

}  // namespace rowcall::warehouse
