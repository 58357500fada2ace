// UPDATE and DELETE, and what they share with the other statements that change rows.
#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/staging.h"
#include "sql/binder/streaming.h"
#include "sql/binder/table_properties.h"
#include "sql/syntax/parser.h"

namespace rowcall::sql {
namespace {

// The struct with another value in the field at the end of `path`.
BoundPtr with_field(const BoundPtr& whole, std::span<const std::string> path, const BoundPtr& value) {
  const Offset offset = value->offset;
  const auto is_chosen = [&](const Field& field) { return equals_ignoring_case(field.name, path[0]); };
  if (!whole->type.is(Kind::structure) || std::ranges::none_of(whole->type.fields(), is_chosen)) {
    throw Fault(offset,
                whole->type.is(Kind::structure) ? "FIELD_NOT_FOUND"
                : whole->type.is_nested()       ? "DELTA_UNSUPPORTED_NESTED_FIELD_IN_UPDATE"
                                                : "INVALID_EXTRACT_BASE_FIELD_TYPE",
                fmt::format("There is no field `{}` to assign in {}.", path[0], to_string(whole->type)));
  }
  BoundList members;
  for (const Field& field : whole->type.fields()) {
    members.push_back(string_literal(field.name));
    const BoundPtr old = bind_call("#subscript", offset, {whole, members.back()});
    members.push_back(!is_chosen(field)  ? old
                      : path.size() == 1 ? stored_value(value, {field.name, field.type}, Write::assignment)
                                         : with_field(old, path.subspan(1), value));
  }
  return bind_call("named_struct", offset, std::move(members));
}

// The inputs are a code, a message, the names and values to show, and last any value that is not a constant.
Value raise_for_row(const Inputs& in) {
  std::vector<std::string> shown;
  for (std::size_t i = 2; i + 2 < in.size(); i += 2) {
    const std::string value = to_sql(in[i + 1], in.types[i + 1]);
    shown.push_back(fmt::format("{} = {}", in[i].text, first_characters(value, 200)));
  }
  throw Error(in[0].text, in[1].text + (shown.empty() ? "" : fmt::format(" One has {}.", join(shown, ", "))));
}

}  // namespace

std::size_t column_index(const Object& table, std::string_view name) {
  const auto has_name = [&](const ColumnDefinition& each) { return equals_ignoring_case(each.name, name); };
  return std::ranges::find_if(table.columns, has_name) - table.columns.begin();
}

std::size_t require_column(const Object& table, std::string_view name, Offset offset, const char* code) {
  if (const std::size_t index = column_index(table, name); index < table.columns.size()) return index;
  const auto likely = closest(name, mapped(table.columns, &ColumnDefinition::name));
  throw Fault(offset, code, fmt::format("{} has no column `{}`.", quoted_name(table.path), name),
              likely ? fmt::format("Did you mean `{}`?", *likely) : "");
}

Target bind_target(Binder& binder, const Name& name, const Alias& alias, Access access) {
  const ObjectPtr table =
      access == Access::append ? binder.guarded_table(name, access) : binder.table_or_view(name, access);
  if (table->remote) {
    check_writable(*table, name.offset);
    throw Fault(name.offset, "UNSUPPORTED_TABLE_OPERATION",
                fmt::format("{} is in another database, so only INSERT can change it.", quoted_name(table->path)));
  }
  if (table->kind == ObjectKind::view) {
    throw Fault(name.offset, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                fmt::format("{} is a view, and only a table can be changed.", quoted_name(table->path)));
  }
  if ((table->path.size() < 3 && !table->snapshot) || table->path[1] == "information_schema")
    throw unsupported(name.offset, "writing to files, or to information_schema");
  check_writable(*table, name.offset);
  if (table->refresh == Object::Refresh::materialized) check_is_not_refreshed(*table, "writes", name.offset);
  if (!alias.columns.empty())
    throw Fault(name.offset, "COLUMN_ALIASES_NOT_ALLOWED", "The table that is written cannot have column aliases.");
  if (has_identity(*table)) binder.use(table->path, Access::exclusive);
  return as_target(binder, table, binder.new_relation(), alias);
}

Target as_target(Binder& binder, const ObjectPtr& table, int relation, const Alias& alias) {
  binder.plan.written.push_back(table);
  binder.has_provider |= table->snapshot != nullptr;
  const Path qualifier = alias.name.empty() ? lower_case(table->path) : Path{to_lower(alias.name)};
  return {table, relation, bindings_of(fields_of(table->columns), relation, qualifier, binder.offset)};
}

void check_may_change_rows(Binder& binder, const Object& table, std::optional<logical::Select> rows) {
  if (!is_on(table, "delta.appendOnly")) return;
  const char* code = "DELTA_CANNOT_MODIFY_APPEND_ONLY";
  const std::string message =
      fmt::format("{} takes only new rows, since its delta.appendOnly is true.", quoted_name(table.path));
  if (!rows) throw Fault(binder.offset, code, message);
  refuse_rows(binder, *std::move(rows), code, message);
}

void refuse_rows(Binder& binder, logical::Select rows, const char* code, const std::string& message,
                 const Bindings& shown) {
  BoundList inputs{string_literal(code), string_literal(message)};
  std::set<std::string> seen;
  for (const Binding& each : shown) {
    if (!seen.insert(each.key).second) continue;
    inputs.insert(inputs.end(),
                  {string_literal(each.name), column(0, rows.outputs.size(), {each.name, each.expr->type})});
    rows.outputs.push_back(each.expr);
  }
  inputs.push_back(internal_column(0, "found", Kind::boolean));
  rows.internal_outputs = {{"found", literal(Kind::boolean, Value::of_boolean(true))}};
  rows.limit = int_literal(1);
  binder.step(logical::Select{{kernel_call(binder.offset, Kind::boolean, raise_for_row, inputs, Nulls::seen)},
                              node(logical::Subquery{node(std::move(rows), binder.offset), 0}, binder.offset)});
}

// Each becomes a temporary table, which every step can then read.
void define_ctes(Binder& binder, const std::vector<Query::Named>& with) {
  for (const Query::Named& named : with) {
    const Offset offset = named.query->offset;
    Query everything = select_all(share(From{From::Table{{{{named.alias.name}}, offset}}, offset}));
    everything.with = {named};
    BoundQuery rows = bind_query(binder, everything);
    binder.names.ctes.push_back(
        {to_lower(named.alias.name), fmt::format("w{}", binder.new_relation()), std::move(rows.columns)});
    binder.step(logical::Stage{binder.old_storage.emplace_back(binder.names.ctes.back().storage), rows.query});
  }
}

std::size_t target_column(Binder& binder, const Target& written, const Name& name) {
  const std::vector<std::string> given = binder.parts(name);
  const Scope scope{written.columns};
  const auto match = find_column(scope, lower_case(given), false, name.offset);
  if (!match) throw unresolved_column(scope, given, name.offset);
  if (match->parts_used < given.size()) throw unsupported(name.offset, "inserting one field of a struct");
  return std::ranges::find(written.columns, match->expr, &Binding::expr) - written.columns.begin();
}

BoundList assigned_values(Binder& binder, const std::vector<Assignment>& assignments, const Target& written,
                          const Scope& scope) {
  BoundList result(written.columns.size());
  std::vector<std::vector<Path>> assigned_fields(result.size());
  for (const Assignment& assignment : assignments) {
    const Offset offset = assignment.column.offset;
    const Path given = lower_case(binder.parts(assignment.column));
    const auto match = find_column({written.columns}, given, false, offset);
    if (!match) throw unresolved_column({written.columns}, binder.parts(assignment.column), offset);
    const std::size_t index = std::ranges::find(written.columns, match->expr, &Binding::expr) - written.columns.begin();
    const ColumnDefinition& column = written.table->columns[index];
    const Path field(given.begin() + static_cast<std::ptrdiff_t>(match->parts_used), given.end());
    for (const Path& earlier : assigned_fields[index]) {
      const auto [ours, theirs] = std::ranges::mismatch(field, earlier);
      if (ours != field.end() && theirs != earlier.end()) continue;
      throw Fault(offset, "DELTA_CONFLICT_SET_COLUMN", fmt::format("The column `{}` is assigned twice.", column.name));
    }
    assigned_fields[index].push_back(field);
    if (field.empty() && is_default(*assignment.value) && !find_column(scope, {"default"}, false, offset)) {
      if (!is_computed(column)) result[index] = default_of(binder, column, offset);
      continue;
    }
    const BoundPtr value = bind_expression(binder, *assignment.value, scope, row_rules("An assignment"));
    result[index] = field.empty() ? value : with_field(result[index] ? result[index] : match->expr, field, value);
  }
  return result;
}

void bind_statement(Binder& binder, const Update& update) {
  define_ctes(binder, update.with);
  Target written = bind_target(binder, update.table, update.alias, Access::exclusive);
  const Object& table = *written.table;
  check_may_change_rows(binder, table);
  const Scope scope{written.columns};
  const BoundList row = updated_row(table, assigned_values(binder, update.assignments, written, scope));
  const BoundPtr where = update.where ? bind_condition(binder, *update.where, scope, "WHERE") : nullptr;
  const char* operation = update.truncates ? "TRUNCATE" : update.assignments.empty() ? "DELETE" : "UPDATE";
  Commit& commit = begin_commit(binder, written.table, operation);
  if (!update.truncates)
    commit.parameters["predicate"] =
        update.where || !update.assignments.empty() ? predicate_text(binder, update.where) : list_text({"true"});
  if (!update.assignments.empty() && (has_rules(table) || table.snapshot)) {
    stage(binder, written, row, true, {.from = written.scan(), .where = where});
    Staged staged;
    for (const BoundPtr& value : row) staged.updates.push_back(value != nullptr);
    apply_staged(binder, written, staged);
    binder.plan.counts.resize(1);
    return;
  }
  const std::size_t change =
      update.assignments.empty() ? remove_step(binder, written, where) : update_step(binder, written, row, where);
  binder.plan.row_step = change;
  if (!update.truncates) binder.plan.counts = {{"num_affected_rows", {change}}};
}

}  // namespace rowcall::sql
