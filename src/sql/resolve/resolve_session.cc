// Statements that change only the session, and those that describe the catalog.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/resolver.h"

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

Fault no_such_variable(const std::string& name, const char* code, Offset offset) {
  return {offset, code, fmt::format("There is no variable `{}`.", name), "Declare it first, with DECLARE."};
}

}  // namespace

void Resolver::statement(const Use& use_statement) {
  Path chosen = path(use_statement.name, use_statement.kind);
  // A bare USE also takes a catalog.
  const Path written = lower_case(parts(use_statement.name));
  if (use_statement.is_bare && written.size() == 1 && !catalog_.find(chosen) && catalog_.find(written))
    chosen = written;
  require(chosen, Access::read, use_statement.name.offset);
  if (chosen.size() == 1) chosen.emplace_back("default");
  plan_.change_session = [chosen](SessionState& session, const auto&) { session.schema = chosen; };
}

std::string Resolver::variable_name(const Name& name) {
  const Path given = lower_case(parts(name));
  const Path qualifier(given.begin(), given.end() - 1);
  if (qualifier.empty() || qualifier == Path{"session"} || qualifier == Path{"system", "session"}) return given.back();
  throw Fault(name.offset, "UNRESOLVED_VARIABLE", "Variables live in `system`.`session`.");
}

void Resolver::give_single_row(const Terms& row) {
  Sql sql("SELECT ");
  plan_.query = append_columns(sql, row).query(offset_);
  for (const TermPtr& term : row) plan_.columns.push_back({"", term->type});
}

void Resolver::statement(const Declare& declare) {
  std::vector<std::string> names;
  for (const Name& name : declare.names) {
    names.push_back(variable_name(name));
    if (!declare.or_replace && session_.variables.contains(names.back())) {
      throw Fault(name.offset, "VARIABLE_ALREADY_EXISTS",
                  fmt::format("The variable `{}` already exists.", names.back()), "Write DECLARE OR REPLACE.");
    }
  }
  const TermPtr value = declare.value ? row_expression(*declare.value, {}, "DEFAULT") : literal(Kind::null, {});
  const Type type = declare.type.value_or(value->type);
  give_single_row({cast(value, type)});
  plan_.change_session = [names, type](SessionState& session, const std::vector<Value>& row) {
    for (const std::string& name : names) session.variables[name] = {type, row[0], row[0]};
  };
}

void Resolver::statement(const SetVariables& set) {
  Terms given;
  if (set.query) {
    // One scalar subquery of a struct, so that no row gives NULLs and two give an error.
    const Source source = as_source(query(*set.query, nullptr));
    if (source.columns.size() != set.names.size()) {
      throw Fault(offset_, "ASSIGNMENT_ARITY_MISMATCH",
                  fmt::format("The query gives {} for {}.", counted(std::ssize(source.columns), "column"),
                              counted(std::ssize(set.names), "variable")));
    }
    const TermPtr packed = bind_call("#row", offset_, terms_of(source.columns));
    const TermPtr row =
        native(offset_, packed->type, "?", {Sql("(SELECT ? FROM ?)", {packed, source.from}).query(offset_)});
    for (const Field& field : packed->type.fields())
      given.push_back(bind_call("#subscript", offset_, {row, string_literal(field.name)}));
  }
  std::vector<std::string> names;
  Terms row;
  for (std::size_t i = 0; i < set.names.size(); ++i) {
    const std::string name = variable_name(set.names[i]);
    const auto found = session_.variables.find(name);
    if (found == session_.variables.end()) throw no_such_variable(name, "UNRESOLVED_VARIABLE", set.names[i].offset);
    if (std::ranges::count(names, name) > 0)
      throw Fault(set.names[i].offset, "DUPLICATE_ASSIGNMENTS",
                  fmt::format("The variable `{}` is assigned twice.", name));
    const Variable& old = found->second;
    names.push_back(name);
    row.push_back(cast(set.query       ? given[i]
                       : set.values[i] ? row_expression(*set.values[i], {}, "SET VAR")
                                       : literal(old.type, old.default_value),
                       old.type));
  }
  give_single_row(row);
  plan_.change_session = [names](SessionState& session, const std::vector<Value>& computed) {
    for (std::size_t i = 0; i < names.size(); ++i) session.variables.at(names[i]).value = computed[i];
  };
}

void Resolver::drop_variable(const Drop& drop) {
  const std::string name = variable_name(drop.name);
  if (!drop.if_exists && !session_.variables.contains(name))
    throw no_such_variable(name, "VARIABLE_NOT_FOUND", drop.name.offset);
  plan_.change_session = [name](SessionState& session, const auto&) { session.variables.erase(name); };
}

void Resolver::give_rows(std::vector<Field> columns, const std::vector<std::vector<Value>>& rows) {
  Sql sql("VALUES ");
  for (const std::vector<Value>& row : rows.empty() ? std::vector(1, std::vector<Value>(columns.size())) : rows) {
    Terms terms;
    for (std::size_t i = 0; i < row.size(); ++i) terms.push_back(literal(columns[i].type, row[i]));
    (sql << (plan_.columns.empty() ? "(" : ", (")).list(terms) << ")";
    plan_.columns = columns;
  }
  plan_.query = (sql << (rows.empty() ? " LIMIT 0" : "")).query(offset_);
}

void Resolver::statement(const Show& show) {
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

void Resolver::statement(const ShowColumns& show) {
  const ObjectPtr object = table_or_view(show.table, Access::read);
  std::vector<std::vector<Value>> rows;
  for (const ColumnDefinition& column : object->columns) rows.push_back({Value::of_text(column.name)});
  give_rows({{"col_name", Kind::string}}, rows);
}

void Resolver::statement(const Describe& describe) {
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
