// Statements that change only the session.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/resolver.h"

namespace rowcall::sql {
namespace {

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

void Resolver::drop_variable(const Name& given, bool if_exists) {
  const std::string name = variable_name(given);
  if (!if_exists && !session_.variables.contains(name))
    throw no_such_variable(name, "VARIABLE_NOT_FOUND", given.offset);
  plan_.change_session = [name](SessionState& session, const auto&) { session.variables.erase(name); };
}

}  // namespace rowcall::sql
