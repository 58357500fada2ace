// UPDATE and DELETE, and what they share with the other statements that change rows.
#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/statement_resolver.h"
#include "sql/resolve/table_properties.h"

namespace rowcall::sql {
namespace {

// The struct with another value in the field at the end of `path`.
TermPtr with_field(const TermPtr& whole, std::span<const std::string> path, const TermPtr& value) {
  const Offset offset = value->offset;
  const auto is_chosen = [&](const Field& field) { return equals_ignoring_case(field.name, path[0]); };
  if (!whole->type.is(Kind::structure) || std::ranges::none_of(whole->type.fields(), is_chosen)) {
    throw Fault(offset,
                whole->type.is(Kind::structure) ? "FIELD_NOT_FOUND"
                : whole->type.is_nested()       ? "DELTA_UNSUPPORTED_NESTED_FIELD_IN_UPDATE"
                                                : "INVALID_EXTRACT_BASE_FIELD_TYPE",
                fmt::format("There is no field `{}` to assign in {}.", path[0], to_string(whole->type)));
  }
  Terms members;
  for (const Field& field : whole->type.fields()) {
    members.push_back(string_literal(field.name));
    const TermPtr old = bind_call("#subscript", offset, {whole, members.back()});
    members.push_back(!is_chosen(field)  ? old
                      : path.size() == 1 ? stored_value(value, {field.name, field.type}, Write::assignment)
                                         : with_field(old, path.subspan(1), value));
  }
  return bind_call("named_struct", offset, std::move(members));
}

}  // namespace

StatementResolver::Target StatementResolver::target(const Name& name, const Alias& alias, Access access) {
  const ObjectPtr table = table_or_view(name, access);
  if (table->kind == ObjectKind::view) {
    throw Fault(name.offset, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                fmt::format("{} is a view, and only a table can be changed.", quoted_name(table->path)));
  }
  if (table->path.size() < 3 || table->path[1] == "information_schema")
    throw unsupported(name.offset, "writing to files, or to information_schema");
  check_writable(*table, name.offset);
  if (!alias.columns.empty())
    throw Fault(name.offset, "COLUMN_ALIASES_NOT_ALLOWED", "The table that is written cannot have column aliases.");
  if (has_identity(*table)) use(table->path, Access::exclusive);
  return as_target(table, new_relation(), alias);
}

StatementResolver::Target StatementResolver::as_target(const ObjectPtr& table, int relation, const Alias& alias) const {
  Target result{table, relation};
  for (const ColumnDefinition& each : table->columns) {
    result.columns.emplace_back(each.name, column(relation, column_at(result.columns.size()), each.type, offset_),
                                alias.name.empty() ? table->path : Path{to_lower(alias.name)});
  }
  return result;
}

void StatementResolver::check_may_change_rows(const Object& table, const TermPtr& rows) {
  if (!is_on(table, "delta.appendOnly")) return;
  const char* code = "DELTA_CANNOT_MODIFY_APPEND_ONLY";
  const std::string message =
      fmt::format("{} takes only new rows, since its delta.appendOnly is true.", quoted_name(table.path));
  if (!rows) throw Fault(offset_, code, message);
  refuse_rows(rows, code, message);
}

// Each becomes a temporary table, which every step can then read.
void StatementResolver::define_named_queries(const std::vector<Query::Named>& with) {
  for (const Query::Named& named : with) {
    const Offset offset = named.query->offset;
    const Query::Select everything{
        .items = {{std::make_shared<const Expression>(Expression{Expression::Form::star, offset})}},
        .from = std::make_shared<const From>(From{From::Table{{{{named.alias.name}}, offset}}, offset})};
    Relation rows = query({.body = everything, .offset = offset, .with = {named}}, nullptr);
    named_queries_.push_back({to_lower(named.alias.name), fmt::format("w{}", new_relation()), std::move(rows.columns)});
    step(Sql(fmt::format("CREATE TEMPORARY TABLE {} AS ?", named_queries_.back().rows), {rows.query}));
  }
}

std::size_t StatementResolver::target_column(const Target& written, const Name& name) {
  const std::vector<std::string> given = parts(name);
  const Scope scope{written.columns};
  const auto match = find_column(scope, lower_case(given), false, name.offset);
  if (!match) throw unresolved_column(scope, given, name.offset);
  if (match->parts_used < given.size()) throw unsupported(name.offset, "inserting one field of a struct");
  return std::ranges::find(written.columns, match->term, &Binding::term) - written.columns.begin();
}

Terms StatementResolver::assigned_values(const std::vector<Assignment>& assignments, const Target& written,
                                         const Scope& scope) {
  Terms result(written.columns.size());
  std::vector<std::vector<Path>> assigned_fields(result.size());
  for (const Assignment& assignment : assignments) {
    const Offset offset = assignment.column.offset;
    const Path given = lower_case(parts(assignment.column));
    const auto match = find_column({written.columns}, given, false, offset);
    if (!match) throw unresolved_column({written.columns}, parts(assignment.column), offset);
    const std::size_t index = std::ranges::find(written.columns, match->term, &Binding::term) - written.columns.begin();
    const ColumnDefinition& column = written.table->columns[index];
    const Path field(given.begin() + static_cast<std::ptrdiff_t>(match->parts_used), given.end());
    for (const Path& earlier : assigned_fields[index]) {
      const auto [ours, theirs] = std::ranges::mismatch(field, earlier);
      if (ours != field.end() && theirs != earlier.end()) continue;
      throw Fault(offset, "DELTA_CONFLICT_SET_COLUMN", fmt::format("The column `{}` is assigned twice.", column.name));
    }
    assigned_fields[index].push_back(field);
    if (field.empty() && is_default(*assignment.value) && !find_column(scope, {"default"}, false, offset)) {
      if (!is_computed(column)) result[index] = default_of(column, offset);
      continue;
    }
    const TermPtr value = row_expression(*assignment.value, scope, "An assignment");
    result[index] = field.empty() ? value : with_field(result[index] ? result[index] : match->term, field, value);
  }
  return result;
}

TermPtr when_reached(const TermPtr& term) {
  return term->failure ? finish(Sql("?", {term}).draft(Term::Form::conditional, term->type, term->offset)) : term;
}

void StatementResolver::statement(const Update& update) {
  define_named_queries(update.with);
  const Target written = target(update.table, update.alias, Access::exclusive);
  const Object& table = *written.table;
  check_may_change_rows(table);
  const Scope scope{written.columns};
  const Terms row = updated_row(table, assigned_values(update.assignments, written, scope));
  const std::string rows = fmt::format("{} AS r{}", table.storage, written.relation);
  const TermPtr where =
      (update.where ? Sql(" WHERE ?", {condition(*update.where, scope, "WHERE")}) : Sql()).query(offset_);

  if (!update.assignments.empty() && has_rules(table)) {
    stage(written, row, true, Sql(rows + "?", {where}).query(offset_));
    Staged staged;
    for (const TermPtr& value : row) staged.updates.push_back(value != nullptr);
    apply_staged(table, staged);
    plan_.counts.resize(1);
    return;
  }
  Sql sql((update.assignments.empty() ? "DELETE FROM " : "UPDATE ") + rows);
  const char* separator = " SET ";
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i]) sql << std::exchange(separator, ", ") << column_at(i) << " = " << row[i];
  }
  const std::size_t change = step(sql << where);
  plan_.row_step = change;
  if (!update.truncates) plan_.counts = {{"num_affected_rows", {change}}};
}

}  // namespace rowcall::sql
