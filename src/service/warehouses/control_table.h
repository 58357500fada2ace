#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "warehouse/warehouse.h"

namespace rowcall::service {

// A table edited a row at a time. A row is known by all of its values, as text, so the table needs no key.
class ControlTable {
 public:
  using Row = std::vector<std::optional<std::string>>;

  // Throws UsageError if there is no such table.
  ControlTable(warehouse::Warehouse& warehouse, const sql::Path& path, std::stop_token stop,
               PrincipalId principal = home_owner);

  const sql::Object& object() const { return *object_; }
  static bool has_rows(const sql::Object& object);
  // Not if the table fills it in, or its text does not read back as the same value.
  static bool is_editable(const sql::ColumnDefinition& column);

  // Those that hold the text, in any case.
  Table rows(const std::string& text, std::size_t limit);
  // Changes a row, deletes one, or adds one, whose absent values take their defaults. Throws UsageError: ROW_CHANGED if
  // no row reads as `before` any more, and DUPLICATE_ROW if the row would get an equal. Of equal rows, it takes one.
  void change(const std::optional<Row>& before, const std::optional<Row>& after);

 private:
  std::string bind(const std::optional<std::string>& value);
  std::string typed(std::size_t column, const Row& row);
  std::string column_name(std::size_t column) const;
  std::string reads_as(const Row& row);
  std::string equals(const Row& row);
  std::int64_t count(const std::string& condition);
  bool would_be_all_null(const Row& row, bool is_new) const;
  void change_one_copy(const Row& before, const std::optional<Row>& after);
  void insert(const Row& row);
  void write(const std::string& statement, const Row& before);
  Table execute(std::string text, std::size_t limit = 1);

  std::unique_ptr<warehouse::Session> session_;
  sql::ObjectPtr object_;
  std::string name_;
  std::stop_token stop_;
  warehouse::Script script_;  // Gathers the parameters.
};

}  // namespace rowcall::service
