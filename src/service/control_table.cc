#include "service/control_table.h"

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "base/text.h"
#include "sql/quoting.h"

namespace rowcall::service {
namespace {

constexpr std::string_view changed_mark = "rowcall: the row has changed";

UsageError row_changed() {
  return {"ROW_CHANGED", "this row was changed or deleted after it was read, so nothing was written"};
}

}  // namespace

ControlTable::ControlTable(warehouse::Warehouse& warehouse, const sql::Path& path, std::stop_token stop)
    : session_(warehouse.connect()), stop_(std::move(stop)) {
  const auto objects = warehouse.objects(path);
  if (path.size() != 3 || objects.empty() || objects.front()->columns.empty())
    throw UsageError("TABLE_NOT_FOUND", fmt::format("there is no table '{}'", join(path, ".")));
  object_ = objects.front();
  for (const std::string& part : path) name_ += (name_.empty() ? "" : ".") + sql::backticked(part);
}

bool ControlTable::is_editable(const sql::ColumnDefinition& column) {
  return !column.type.is_nested() && !column.type.is(sql::Kind::binary);
}

Table ControlTable::rows(const std::string& text, std::size_t limit) {
  std::vector<std::string> texts;
  while (texts.size() < object_->columns.size())
    texts.push_back(fmt::format("CAST(t.{} AS STRING)", column_name(texts.size())));
  const std::string list = join(texts, ", ");
  const std::string filter =
      text.empty() ? "" : fmt::format("WHERE contains(lower(concat_ws(' ', {})), lower({}))", list, bind(text));
  return execute(fmt::format("SELECT {} FROM {} t {} LIMIT {}", list, name_, filter, limit + 1), limit);
}

void ControlTable::change(const std::optional<Row>& before, const std::optional<Row>& after) {
  const std::size_t width = object_->columns.size();
  if ((before && before->size() != width) || (after && after->size() != width))
    throw UsageError("ROW_CHANGED", "the table's columns are not those of this row, so nothing was written");
  if (before) {
    const std::int64_t copies = count(reads_as(*before));
    if (copies == 0) throw row_changed();
    if (copies > 1) {
      throw UsageError("DUPLICATE_ROW", fmt::format("{} rows have these values, so one cannot be picked out", copies),
                       {}, "change them with SQL");
    }
    if (!after) return merge(*before, "DELETE");
  }
  if (count(equals(after.value()) + (before ? " AND NOT (" + reads_as(*before) + ")" : "")) > 0)
    throw UsageError("DUPLICATE_ROW", "the table already has a row with these values");
  if (!before) return insert(*after);
  std::vector<std::string> assignments;
  for (std::size_t column = 0; column < width; ++column) {
    if ((*before)[column] != (*after)[column])
      assignments.push_back(column_name(column) + " = " + typed(column, *after));
  }
  if (!assignments.empty()) merge(*before, "UPDATE SET " + join(assignments, ", "));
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
  return sql::backticked(object_->columns[column].name);
}

std::string ControlTable::reads_as(const Row& row) {
  std::vector<std::string> terms;
  for (const auto& value : row)
    terms.push_back(fmt::format("CAST(t.{} AS STRING) <=> {}", column_name(terms.size()), bind(value)));
  return join(terms, " AND ");
}

// Unlike `reads_as`, this finds 1.50 when given 1.5.
std::string ControlTable::equals(const Row& row) {
  std::vector<std::string> terms;
  for (std::size_t column = 0; column < row.size(); ++column) {
    terms.push_back(is_editable(object_->columns[column])
                        ? fmt::format("t.{} <=> {}", column_name(column), typed(column, row))
                        : fmt::format("CAST(t.{} AS STRING) <=> {}", column_name(column), bind(row[column])));
  }
  return join(terms, " AND ");
}

std::int64_t ControlTable::count(const std::string& condition) {
  const Table table = execute(fmt::format("SELECT count(*) FROM {} t WHERE {}", name_, condition));
  return parse_integer(json_members(table.rows.at(0)).at(0).second).value();
}

void ControlTable::insert(const Row& row) {
  std::vector<std::string> values;
  for (const auto& value : row) {
    const sql::ColumnDefinition& column = object_->columns[values.size()];
    const bool is_filled = column.identity || column.generation || column.default_value;
    values.push_back(value ? typed(values.size(), row) : is_filled ? "DEFAULT" : "NULL");
  }
  execute(fmt::format("INSERT INTO {} VALUES ({})", name_, join(values, ", ")));
}

// One statement both looks for the row and writes it, so no other writer can come in between.
void ControlTable::merge(const Row& before, const std::string& action) {
  // An identity column would refuse the value before any row is looked for.
  const std::size_t marked = object_->columns[0].identity && object_->columns.size() > 1 ? 1 : 0;
  try {
    execute(
        fmt::format("MERGE INTO {} t USING (SELECT '{}' AS mark) s ON {} WHEN MATCHED THEN {} "
                    "WHEN NOT MATCHED THEN INSERT ({}) VALUES (raise_error(s.mark))",
                    name_, changed_mark, reads_as(before), action, column_name(marked)));
  } catch (const Error& error) {
    if (error.problem().message.find(changed_mark) != std::string::npos) throw row_changed();
    throw;
  }
}

Table ControlTable::execute(std::string text, std::size_t limit) {
  script_.text = std::move(text);
  try {
    return session_->execute(script_, {limit, 16 * limits::mebibyte}, stop_).value_or(Table{});
  } catch (const Error& error) {
    throw UsageError(error.problem().code, error.problem().message);  // Its place is in SQL that nobody typed.
  }
}

}  // namespace rowcall::service
