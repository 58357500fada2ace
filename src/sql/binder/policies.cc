// Row filters and column masks. They hold for everyone, administrators too.
#include <fmt/format.h>

#include "sql/binder/privileges.h"
#include "sql/binder/writes.h"
#include "sql/syntax/parser.h"

namespace rowcall::sql {
namespace {

Security policies_of(const Binder& binder, const Object& table) {
  const ObjectPtr stored = table.path.size() == 3 ? binder.catalog.find(security_path(table.path)) : nullptr;
  return stored && stored->security->has_policies() ? *stored->security : Security{};
}

// The reader needs nothing on the function.
BoundPtr policy_call(Binder& binder, const Policy& policy, const Bindings& columns, Offset offset) {
  const auto name_of = [&](const Path& parts) {
    return Name{mapped(parts, [](const std::string& part) { return Name::Piece{part}; }), offset};
  };
  Expression call{.form = Expression::Form::function, .offset = offset};
  call.name = name_of({policy.function[0], policy.function[1], policy.function.back()});
  for (const std::string& column : policy.columns) {
    Expression reference{.form = Expression::Form::column, .offset = offset};
    reference.name = name_of({column});
    call.operands.push_back(make_expression(std::move(reference)));
  }
  const Temporarily rights(binder.rights, all_rights(binder));
  const Temporarily names(binder.names,
                          {binder.names.schema, binder.names.temporary_views, false, binder.names.open_views});
  if (const BoundPtr result = routine_call(binder, call, {columns}, row_rules("A row filter or mask"))) return result;
  throw Fault(offset, "UC_DEPENDENCY_DOES_NOT_EXIST",
              fmt::format("The function {} of a row filter or mask is gone.", securable_name(policy.function)));
}

Bindings plain_columns(const Object& table, const Bindings& given) {
  Bindings columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) columns.emplace_back(table.columns[i].name, given[i].expr);
  return columns;
}

// A value for each column. A table that was replaced may have lost a masked one.
BoundList masked_values(Binder& binder, const Object& table, const Security& security, const Bindings& columns,
                        Offset offset) {
  BoundList values = exprs_of(columns);
  for (const Policy& mask : security.masks) {
    if (const std::size_t index = column_index(table, mask.columns[0]); index < values.size())
      values[index] = cast(policy_call(binder, mask, columns, offset), table.columns[index].type, offset);
  }
  return values;
}

}  // namespace

BoundQuery sealed(Binder& binder, const BoundQuery& rows) {
  constexpr std::int64_t endless = std::int64_t{1} << 60;  // No condition is moved below a limit.
  const BoundFrom source = as_source(binder, rows);
  return {node(logical::Select{.outputs = exprs_of(source.columns),
                               .from = source.from,
                               .limit = literal(Kind::int64, Value::of_integer(endless))},
               rows.query->offset),
          rows.columns};
}

BoundFrom with_policies(Binder& binder, const Object& table, BoundFrom source, Offset offset) {
  const Security security = policies_of(binder, table);
  if (!security.has_policies()) return source;
  const Bindings columns = plain_columns(table, source.columns);
  logical::Select select{masked_values(binder, table, security, columns, offset), source.from};
  if (security.row_filter)
    select.where = as_condition(policy_call(binder, *security.row_filter, columns, offset), "A row filter");
  const BoundQuery rows{node(std::move(select), offset), fields_of(table.columns)};
  const BoundFrom left = as_source(binder, security.row_filter ? sealed(binder, rows) : rows);
  source.from = left.from;
  for (std::size_t i = 0; i < left.columns.size(); ++i) source.columns[i].expr = left.columns[i].expr;
  return source;
}

void check_policies_stay_whole(Binder& binder, const std::vector<ObjectPtr>& dropped, Offset offset) {
  if (std::ranges::count(dropped, ObjectKind::function, &Object::kind) == 0) return;
  const std::vector<Path> listed = mapped(dropped, [](const ObjectPtr& each) { return each->path; });
  const std::set<Path> gone(listed.begin(), listed.end());
  for (const ObjectPtr& stored : binder.catalog.descendants({security_folder})) {
    const Path table = public_path(*stored);
    std::vector<Policy> policies = stored->security->masks;
    if (stored->security->row_filter) policies.push_back(*stored->security->row_filter);
    for (const Policy& policy : policies) {
      if (table[0] == dropped_folder || gone.contains(table) || !gone.contains(policy.function)) continue;
      throw Fault(offset, "FUNCTION_IN_USE",
                  fmt::format("A table's row filter or mask calls {}.", securable_name(policy.function)),
                  "Drop that filter or mask first.");
    }
  }
}

void refuse_if_hidden(Binder& binder, const Object& table, Offset offset) {
  const Security security = policies_of(binder, table);
  if (!security.has_policies()) return;
  const Bindings columns = bindings_of(fields_of(table.columns), binder.new_relation(), {}, offset);
  const auto is_plain = [](const BoundPtr& value, const Binding& column) {
    return value->form == BoundForm::column && value->index == column.expr->index;
  };
  const BoundPtr test = security.row_filter ? policy_call(binder, *security.row_filter, columns, offset) : nullptr;
  if ((!test || (test->is_literal() && !test->is_null() && test->value().integer != 0)) &&
      std::ranges::equal(masked_values(binder, table, security, columns, offset), columns, is_plain))
    return;
  throw unsupported(offset,
                    fmt::format("this use of {}, whose row filter or mask applies to you", quoted_name(table.path)),
                    "Such a table can be read as it is now, and appended to.");
}

}  // namespace rowcall::sql
