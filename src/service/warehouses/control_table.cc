#include "service/warehouses/control_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "base/text.h"
#include "sql/quoting.h"

namespace rowcall::service {
namespace {

UsageError row_changed() {
  return {"ROW_CHANGED", "this row was changed or deleted after it was read, so nothing was written"};
}

}  // namespace

ControlTable::ControlTable(warehouse::Warehouse& warehouse, const sql::Path& path, std::stop_token stop,
                           PrincipalId principal)
    : session_(warehouse.connect({.principal = principal})), stop_(std::move(stop)) {
  const auto objects = warehouse.objects(path, principal);
  if (path.size() != 3 || objects.empty() || !has_rows(*objects.front()))
    throw UsageError("TABLE_NOT_FOUND", fmt::format("there is no table '{}'", join(path, ".")));
  object_ = objects.front();
  name_ = sql::quoted_name(path);
}

bool ControlTable::has_rows(const sql::Object& object) {
  return object.kind == sql::ObjectKind::table || object.kind == sql::ObjectKind::view;
}

bool ControlTable::is_editable(const sql::ColumnDefinition& column) {
  return !column.type.is_nested() && !column.type.is(sql::Kind::binary) && !column.generation && !column.identity;
}

Table ControlTable::rows(const std::string& text, std::size_t limit) {
  std::vector<std::string> texts;
  while (texts.size() < object_->columns.size())
    texts.push_back(fmt::format("CAST({} AS STRING)", column_name(texts.size())));
  const std::string list = join(texts, ", ");
  const std::string filter =
      text.empty() ? "" : fmt::format("WHERE contains(lower(concat_ws(' ', {})), lower({}))", list, bind(text));
  return execute(fmt::format("SELECT {} FROM {} t {} LIMIT {}", list, name_, filter, limit + 1), limit);
}

void ControlTable::change(const std::optional<Row>& before, const std::optional<Row>& after) {
  const std::size_t width = object_->columns.size();
  if ((before && before->size() != width) || (after && after->size() != width))
    throw UsageError("ROW_CHANGED", "the table's columns are not those of this row, so nothing was written");
  if (after && would_be_all_null(*after, !before)) throw UsageError("EMPTY_ROW", "a row needs at least one value");
  const std::int64_t copies = before ? count(reads_as(*before)) : 0;
  if (before && copies == 0) throw row_changed();
  if (after && count(equals(*after) + (before ? " AND NOT (" + reads_as(*before) + ")" : "")) > 0)
    throw UsageError("DUPLICATE_ROW", "the table already has a row with these values");
  if (!before) return insert(after.value());
  if (copies > 1) return change_one_copy(*before, after);
  if (!after) return write(fmt::format("DELETE FROM {} t", name_), *before);
  std::vector<std::string> assignments;
  for (std::size_t column = 0; column < width; ++column) {
    if ((*before)[column] != (*after)[column])
      assignments.push_back(column_name(column) + " = " + typed(column, *after));
  }
  if (!assignments.empty()) write(fmt::format("UPDATE {} t SET {}", name_, join(assignments, ", ")), *before);
}

std::string ControlTable::bind(const std::optional<std::string>& value) {
  const std::string name = fmt::format("value_{}", script_.named.size());
  script_.named[name] = {value};
  return ":" + name;
}

std::string ControlTable::typed(std::size_t column, const Row& row) {
  const sql::ColumnDefinition& definition = object_->columns[column];
  if (!is_editable(definition))
    throw UsageError("INVALID_USAGE", fmt::format("the column '{}' can be set only with SQL", definition.name));
  return fmt::format("CAST({} AS {})", bind(row[column]), to_string(definition.type));
}

std::string ControlTable::column_name(std::size_t column) const {
  return sql::backquote(object_->columns[column].name);
}

std::string ControlTable::reads_as(const Row& row) {
  std::vector<std::string> terms;
  for (const auto& value : row)
    terms.push_back(fmt::format("CAST({} AS STRING) <=> {}", column_name(terms.size()), bind(value)));
  return join(terms, " AND ");
}

// Unlike `reads_as`, this finds 1.50 when given 1.5.
std::string ControlTable::equals(const Row& row) {
  std::vector<std::string> terms;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (object_->columns[column].generation) continue;  // It follows from the others.
    terms.push_back(is_editable(object_->columns[column])
                        ? fmt::format("{} <=> {}", column_name(column), typed(column, row))
                        : fmt::format("CAST({} AS STRING) <=> {}", column_name(column), bind(row[column])));
  }
  return join(terms, " AND ");
}

std::int64_t ControlTable::count(const std::string& condition) {
  const Table table = execute(fmt::format("SELECT count(*) FROM {} t WHERE {}", name_, condition));
  return parse_integer(json_members(table.rows.at(0)).at(0).second).value();
}

bool ControlTable::would_be_all_null(const Row& row, bool is_new) const {
  const auto is_filled_in = [](const sql::ColumnDefinition& column) { return column.default_value || column.identity; };
  return std::ranges::none_of(row, &Row::value_type::has_value) &&
         !(is_new && std::ranges::any_of(object_->columns, is_filled_in));
}

// SQL cannot pick out one of equal rows, so one statement replaces them all.
void ControlTable::change_one_copy(const Row& before, const std::optional<Row>& after) {
  if (after == before) return;
  std::string replaced = reads_as(before);
  const std::string copies = fmt::format("FROM {} WHERE {}", name_, replaced);
  std::string rows = fmt::format("(SELECT * {} OFFSET 1)", copies);
  if (after) {
    std::vector<std::string> values;
    values.reserve(before.size());
    for (std::size_t column = 0; column < before.size(); ++column)
      values.push_back(before[column] == (*after)[column] ? column_name(column) : typed(column, *after));
    const std::string is_new = fmt::format("{} AND NOT ({})", equals(*after), replaced);
    rows += fmt::format(" UNION ALL (SELECT {} {} LIMIT 1) UNION ALL SELECT * FROM {} WHERE {}", join(values, ", "),
                        copies, name_, is_new);
    replaced = fmt::format("({}) OR ({})", replaced, is_new);
  }
  execute(fmt::format("INSERT INTO {} REPLACE WHERE {} SELECT * FROM ({})", name_, replaced, rows));
}

void ControlTable::insert(const Row& row) {
  std::vector<std::string> values;
  for (const auto& value : row) values.push_back(value ? typed(values.size(), row) : "DEFAULT");
  execute(fmt::format("INSERT INTO {} VALUES ({})", name_, join(values, ", ")));
}

// One statement both looks for the row and writes it, so no other writer can come in between.
void ControlTable::write(const std::string& statement, const Row& before) {
  execute(fmt::format("{} WHERE {}", statement, reads_as(before)));
  if (session_->remarks().counts.at(0).second == 0) throw row_changed();
}

Table ControlTable::execute(std::string text, std::size_t limit) {
  script_.text = std::move(text);
  try {
    return session_->execute(script_, {limit, limits::output_bytes}, stop_).value_or(Table{});
  } catch (const Error& error) {
    throw UsageError(error.problem().code, error.problem().message);  // Its place is in SQL that nobody typed.
  }
}

}  // namespace rowcall::service
