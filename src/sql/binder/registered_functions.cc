#include "sql/binder/registered_functions.h"

#include <set>

#include <fmt/format.h>

#include "sql/syntax/parser.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

ExpressionPtr labelled(ExpressionPtr value, std::string label) {
  const Offset offset = value->offset;
  return make_expression({Form::alias, offset, {std::move(value)}, {{{std::move(label)}}, offset}});
}

ExpressionPtr struct_of_arguments(const Expression& given) {
  std::vector<ExpressionPtr> fields;
  std::set<std::string> names;
  for (const ExpressionPtr& argument : given.operands) {
    const bool is_named = argument->operation == "=>";
    if (!is_named && !names.empty()) {
      throw Fault(argument->offset, "UNEXPECTED_POSITIONAL_ARGUMENT",
                  "An argument with no name cannot follow a named one.");
    }
    if (is_named && !names.insert(argument->name.pieces[0].text).second) {
      throw Fault(argument->offset, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
                  fmt::format("The parameter `{}` is given twice.", argument->name.pieces[0].text));
    }
    fields.push_back(is_named ? labelled(argument->operands[0], argument->name.pieces[0].text)
                              : labelled(argument, std::to_string(fields.size())));
  }
  if (fields.empty()) fields.push_back(labelled(make_expression({Form::literal, given.offset}), "-"));
  return make_operation("#udf_arguments", given.offset, std::move(fields));
}

}  // namespace

Object registered_function(const std::string& name, const Registration& registration) {
  Object udf{.kind = ObjectKind::function,
             .path = {name},
             .storage = std::to_string(registration.number),
             .properties = {{"name", registration.shown_name}},
             .returns = registration.returns};
  if (!registration.is_deterministic) udf.properties["volatile"];
  if (registration.is_aggregate) udf.properties["aggregate"];
  return udf;
}

ObjectPtr find_registered_function(const SessionState& session, const Path& name) {
  if (name.size() != 1) return nullptr;
  const auto found = session.views.find(session_key({ObjectKind::function, name}));
  return found != session.views.end() && found->second->provider ? found->second : nullptr;
}

const std::string& shown_name(const Object& udf) { return udf.properties.at("name"); }

Value registered_kernel(const Inputs&) { throw Error("INTERNAL_ERROR", "A Python UDF was taken for a constant."); }

BoundPtr registered_call(const Object& udf, const Expression& given,
                         const std::function<BoundPtr(const Expression&)>& resolve) {
  const bool is_aggregate = udf.properties.contains("aggregate");
  if (given.window && !is_aggregate) {
    throw Fault(given.offset, "UNSUPPORTED_EXPR_FOR_WINDOW",
                fmt::format("`{}` is not an aggregate, so it takes no OVER.", shown_name(udf)));
  }
  if (given.filter || given.distinct || given.ignores_nulls || !given.within_group.empty()) {
    throw Fault(given.offset, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                fmt::format("`{}` takes no FILTER, DISTINCT, IGNORE NULLS or WITHIN GROUP.", shown_name(udf)));
  }
  ExpressionPtr item = struct_of_arguments(given);
  if (is_aggregate) {
    item = make_expression({.form = Form::operation,
                            .offset = given.offset,
                            .operands = {item},
                            .operation = "collect_list",
                            .window = given.window});
  }
  return registered_call(udf, resolve(*item), given.offset);
}

BoundPtr registered_call(const Object& udf, BoundPtr item, Offset offset) {
  // The number is no literal, so that a call on constants is not computed while planning.
  const BoundPtr number = native(offset, Kind::int64, fmt::format("CAST({} AS BIGINT)", udf.storage), {});
  return finish({.form = BoundForm::scalar,
                 .type = udf.returns,
                 .offset = offset,
                 .operands = {number, std::move(item)},
                 .kernel = registered_kernel,
                 .nulls = Nulls::seen,
                 .is_volatile = udf.properties.contains("volatile"),
                 .name = shown_name(udf)});
}

}  // namespace rowcall::sql
