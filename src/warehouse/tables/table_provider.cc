#include "warehouse/tables/table_provider.h"

#include "sql/syntax/parse.h"

namespace rowcall::warehouse {

std::vector<sql::Field> TableProvider::columns(const ScanRequest& request) const {
  return sql::mapped(request.columns, [&](std::size_t index) { return columns_[index]; });
}

sql::Object provided_table(sql::Path path, const TableProviderPtr& provider) {
  sql::Object table{
      .kind = sql::ObjectKind::table, .path = std::move(path), .is_read_only = true, .provider = provider};
  table.columns = definitions_of(provider->columns());
  return table;
}

std::vector<sql::Field> typed_columns(const std::vector<Column>& columns) {
  return sql::mapped(columns,
                     [](const Column& column) { return sql::Field{column.name, sql::parse_type(column.type, 0)}; });
}

}  // namespace rowcall::warehouse
