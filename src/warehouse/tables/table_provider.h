#pragma once

#include "sql/plan/nodes.h"
#include "warehouse/duckdb/batch.h"
#include "warehouse/warehouse.h"

// Tables whose rows DuckDB does not store. A new kind needs a TableProvider, and a place where planning finds it.
namespace rowcall::warehouse {

class Connection;

struct ScanRequest {
  std::vector<std::size_t> columns;  // Those of each batch. A count asks for none.
  // The scan may ignore any of these, which sql::Narrowing explains. It must give every row that passes them all.
  std::vector<sql::ColumnFilter> filters;
  std::vector<sql::RowTest> tests;
  std::optional<std::int64_t> limit;
};

class TableProvider : public sql::Provider {
 public:
  explicit TableProvider(std::vector<sql::Field> columns) : columns_(std::move(columns)) {}

  const std::vector<sql::Field>& columns() const { return columns_; }
  std::vector<sql::Field> columns(const ScanRequest& request) const;
  // On the statement's own thread, before any scan. Only here may it wait for other statements.
  virtual void prepare() const {}
  // The provider outlives the reader. Both may throw Error.
  virtual BatchReader scan(const ScanRequest& request) const = 0;
  // The same rows, in parts that several threads may read at once where their order does not matter.
  virtual bool has_parts() const { return false; }
  virtual std::vector<BatchReader> scan_parts(const ScanRequest& request) const { return {scan(request)}; }
  virtual std::optional<std::size_t> row_count() const { return std::nullopt; }

 private:
  std::vector<sql::Field> columns_;
};
using TableProviderPtr = std::shared_ptr<const TableProvider>;

// A read-only table with the provider's columns.
sql::Object provided_table(sql::Path path, const TableProviderPtr& provider);

TableProviderPtr listed_rows(std::vector<sql::Field> columns, std::vector<Row> rows);
// Each batch is a struct of the columns.
TableProviderPtr arrow_rows(const std::vector<Column>& columns, std::vector<ArrowBatch> batches);
// Of the batches that `read` gives to its sink.
TableProviderPtr arrow_rows(const std::function<void(const ArrowSink&)>& read);
TableProviderPtr system_rows(SystemTable table, Actor reader);

// To one of DuckDB's tables, which has these columns, and unless they go `by_name` in this order.
void append_rows(Connection& connection, const char* table, const std::vector<sql::Field>& columns,
                 std::vector<Row> rows, bool by_name = false);

inline sql::ObjectPtr shared(sql::Object object) { return std::make_shared<const sql::Object>(std::move(object)); }
std::vector<sql::Field> typed_columns(const std::vector<Column>& columns);

}  // namespace rowcall::warehouse
