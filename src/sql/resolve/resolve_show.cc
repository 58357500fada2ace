// SHOW and DESCRIBE.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/statement_resolver.h"

namespace rowcall::sql {
namespace {

// Case is ignored, * stands for anything, and | separates alternatives.
bool matches_pattern(const std::string& name, const std::optional<std::string>& pattern) {
  if (!pattern) return true;
  return std::ranges::any_of(split(to_lower(trim(*pattern)), '|'), [&](const std::string& alternative) {
    std::string regex = "^(?:";
    for (const char c : alternative) regex += c == '*' ? ".*" : std::string(1, c);
    const TermPtr result = bind_call("rlike", 0, {string_literal(name), string_literal(regex + ")$")});
    return result->value.integer != 0;
  });
}

}  // namespace

void StatementResolver::give_rows(std::vector<Field> columns, const std::vector<std::vector<Value>>& rows) {
  Sql sql("VALUES ");
  for (const std::vector<Value>& row : rows.empty() ? std::vector(1, std::vector<Value>(columns.size())) : rows) {
    Terms terms;
    for (std::size_t i = 0; i < row.size(); ++i) terms.push_back(literal(columns[i].type, row[i]));
    (sql << (plan_.columns.empty() ? "(" : ", (")).list(terms) << ")";
    plan_.columns = columns;
  }
  plan_.query = (sql << (rows.empty() ? " LIMIT 0" : "")).query(offset_);
}

void StatementResolver::statement(const Show& show) {
  const std::size_t depth = show.kind == ObjectKind::catalog ? 0 : show.kind == ObjectKind::schema ? 1 : 2;
  Path parent(schema_.begin(), schema_.begin() + static_cast<std::ptrdiff_t>(depth));
  if (!show.parent.pieces.empty()) parent = path(show.parent, depth == 1 ? ObjectKind::catalog : ObjectKind::schema);
  if (depth > 0) require(parent, Access::read, offset_);
  std::vector<std::vector<Value>> rows;
  for (const ObjectPtr& object : catalog_.descendants(parent)) {
    if (object->path.size() != depth + 1 || !matches_pattern(object->path.back(), show.pattern)) continue;
    if (show.kind == ObjectKind::view && object->kind != ObjectKind::view) continue;
    const Value name = Value::of_text(object->path.back());
    rows.push_back(depth < 2 ? std::vector{name}
                             : std::vector{Value::of_text(parent[1]), name, Value::of_boolean(false)});
  }
  if (depth < 2) {
    give_rows({{depth == 0 ? "catalog" : "databaseName", Kind::string}}, rows);
    return;
  }
  for (const auto& [name, object] : session_.views) {
    if (matches_pattern(name, show.pattern))
      rows.push_back({Value::of_text(""), Value::of_text(name), Value::of_boolean(true)});
  }
  const bool of_views = show.kind == ObjectKind::view;
  give_rows({{of_views ? "namespace" : "database", Kind::string},
             {of_views ? "viewName" : "tableName", Kind::string},
             {"isTemporary", Kind::boolean}},
            rows);
}

void StatementResolver::statement(const ShowColumns& show) {
  const ObjectPtr object = table_or_view(show.table, Access::read);
  std::vector<std::vector<Value>> rows;
  for (const ColumnDefinition& column : object->columns) rows.push_back({Value::of_text(column.name)});
  give_rows({{"col_name", Kind::string}}, rows);
}

void StatementResolver::statement(const Describe& describe) {
  const ObjectPtr object = table_or_view(describe.table, Access::read);
  std::vector<std::vector<Value>> rows;
  for (const ColumnDefinition& column : object->columns) {
    const std::string type =
        column.max_length > 0 ? fmt::format("varchar({})", column.max_length) : to_compact_string(column.type);
    rows.push_back({Value::of_text(column.name), Value::of_text(type),
                    column.comment ? Value::of_text(*column.comment) : Value{}});
  }
  give_rows({{"col_name", Kind::string}, {"data_type", Kind::string}, {"comment", Kind::string}}, rows);
}

}  // namespace rowcall::sql
