// What a table does to each value that it is given: casts and defaults.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/evolution.h"
#include "sql/binder/statements.h"

namespace rowcall::sql {
namespace {

// Columns are generated from an empty partition value as it was given, so `complete_staged` must then see to it.
BoundPtr written_value(const BoundPtr& given, const Object& table, const ColumnDefinition& column, Write write) {
  const BoundPtr stored = stored_value(given, column, write);
  return when_reached(loses_empty_values(table, column) && !has_generation(table) ? partition_value(stored, column)
                                                                                  : stored);
}

}  // namespace

Bindings used_columns(const BoundPtr& expr, const Bindings& columns) {
  const BoundList used = columns_in(expr);
  Bindings found;
  std::ranges::copy_if(columns, std::back_inserter(found),
                       [&](const Binding& each) { return holds_same(used, each.expr); });
  return found;
}

bool is_default(const Expression& given) {
  return given.form == Expression::Form::column && given.name.pieces.size() == 1 &&
         equals_ignoring_case(given.name.pieces[0].text, "default");
}

bool has_rules(const Object& table) {
  return std::ranges::any_of(table.columns, is_computed) ||
         std::ranges::count(table.constraints, Constraint::Form::check, &Constraint::form) > 0;
}

bool has_generation(const Object& table) {
  return std::ranges::any_of(table.columns, [](const ColumnDefinition& each) { return each.generation.has_value(); });
}

bool has_identity(const Object& table) {
  return std::ranges::any_of(table.columns, [](const ColumnDefinition& each) { return each.identity.has_value(); });
}

BoundPtr default_of(Binder& binder, const ColumnDefinition& column, Offset offset) {
  if (!column.default_value) return literal(Kind::null, {}, offset);
  return with_fields_by_position(stored_expression(binder, *column.default_value, {}, offset), column.type);
}

BoundList inserted_row(Binder& binder, const Object& table, BoundList given, Write write, Offset offset) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const ColumnDefinition& column = table.columns[i];
    if (given[i] && column.identity && column.identity->is_always) {
      throw Fault(offset, "DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED",
                  fmt::format("The column `{}` is GENERATED ALWAYS AS IDENTITY, so it takes no value.", column.name),
                  "List the other columns after the table's name.");
    }
    if (!given[i] && is_computed(column)) continue;
    given[i] = written_value(given[i] ? given[i] : default_of(binder, column, offset), table, column, write);
  }
  return given;
}

BoundList updated_row(const Object& table, BoundList given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i]) continue;
    const ColumnDefinition& column = table.columns[i];
    if (column.identity) {
      throw Fault(given[i]->offset, "DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED",
                  fmt::format("The identity column `{}` cannot be updated.", column.name));
    }
    given[i] = written_value(given[i], table, column, Write::assignment);
  }
  return given;
}

}  // namespace rowcall::sql
