#include "warehouse/tables/table_provider.h"

#include <numeric>

#include "sql/syntax/parse.h"
#include "warehouse/duckdb/database.h"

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

void append_rows(Connection& connection, const char* table, const std::vector<sql::Field>& columns,
                 std::vector<Row> rows, bool by_name) {
  if (rows.empty()) return;
  ScanRequest all{std::vector<std::size_t>(columns.size())};
  std::iota(all.columns.begin(), all.columns.end(), 0);
  const TableProviderPtr listed = listed_rows(columns, std::move(rows));
  for (const BatchReader next = listed->scan(all); const auto batch = next();)
    connection.append(table, *batch, by_name ? columns : std::vector<sql::Field>());
}

std::vector<sql::Field> typed_columns(const std::vector<Column>& columns) {
  return sql::mapped(columns,
                     [](const Column& column) { return sql::Field{column.name, sql::parse_type(column.type, 0)}; });
}

}  // namespace rowcall::warehouse
