#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "sql/binder/grouping.h"
#include "sql/binder/registered_functions.h"
#include "sql/binder/unnesting.h"
#include "sql/plan/optimiser_guards.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

constexpr ClauseRules having_rules{.name = "HAVING", .allows_windows = false, .allows_generators = false};
constexpr ClauseRules qualify_rules{.name = "QUALIFY", .allows_generators = false};
constexpr ClauseRules order_rules{.name = "ORDER BY", .allows_generators = false};

// The output that a bare number names, or null if the expression is something else.
BoundPtr output_at(Binder& binder, const Expression& given, const Bindings& outputs, std::string_view clause) {
  if (given.form > Form::parameter || !given.type.is(Kind::int32)) return nullptr;
  const BoundPtr number = bind_expression(binder, given, {});
  if (number->is_null()) return nullptr;
  const std::int64_t position = number->value().int64();
  if (position >= 1 && position <= std::ssize(outputs)) return outputs[position - 1].expr;
  throw Fault(given.offset, fmt::format("{}_BY_POS_OUT_OF_RANGE", clause),
              fmt::format("The select list has no position {}.", position));
}

// It takes the place of the keyword in GROUP BY ALL and ORDER BY ALL. Null if there is none.
BoundPtr column_named_all(Scope scope, Offset offset) {
  scope.outer = nullptr;
  const auto match = find_column(scope, {"all"}, false, offset);
  return match ? match->expr : nullptr;
}

bool has_registered_aggregate(const BoundPtr& expr) {
  if (!expr->has_aggregate) return false;
  return (expr->kernel == registered_kernel && expr->operands[1]->type.is(Kind::array)) ||
         std::ranges::any_of(expr->operands, has_registered_aggregate);
}

Bindings bind_select_list(Binder& binder, const Query::Select& given, Scope& scope,
                          std::vector<Unnesting>& generators) {
  Bindings outputs;
  Bindings aliases;
  const Temporarily lateral(scope.outputs, &aliases);
  for (const Query::Item& item : given.items) {
    if (item.expression->form == Form::star) {
      for (const Binding& column : bind_star(binder, *item.expression, scope))
        outputs.emplace_back(column.name, column.expr);
      continue;
    }
    const BoundPtr expr = bind_expression(binder, *item.expression, scope);
    if (!expr->has_generator) {
      if (!item.aliases.empty())
        throw Fault(expr->offset, "MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes a list of aliases.");
      outputs.emplace_back(item.alias ? *item.alias : column_name(binder, *item.expression, &given != binder.unnamed),
                           expr);
      if (item.alias) aliases.push_back(outputs.back());
      continue;
    }
    as_operand(expr->form == BoundForm::generator ? expr->operands[0] : expr);
    const BoundList generated = generators.emplace_back(binder.new_relation(), expr).generated();
    const auto columns =
        generator_columns(expr, item.alias ? std::vector{*item.alias} : item.aliases, "UDTF_ALIAS_NUMBER_MISMATCH");
    for (std::size_t i = 0; i < columns.size(); ++i)
      aliases.push_back(outputs.emplace_back(columns[i].name, generated[i]));
  }
  if (outputs.empty()) throw unsupported(given.items[0].expression->offset, "a query with no columns");
  return outputs;
}

BoundList group_keys(Binder& binder, const Query::Select& given, const Bindings& outputs, const Scope& scope) {
  BoundList keys;
  for (const ExpressionPtr& written : given.group_by) {
    const BoundPtr by_position = output_at(binder, *written, outputs, "GROUP");
    const BoundPtr& key =
        keys.emplace_back(group_key(by_position ? by_position : bind_expression(binder, *written, scope)));
    if (key->has_generator)
      throw Fault(written->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "GROUP BY cannot hold a generator.");
    if (key->has_aggregate || key->has_window) {
      throw Fault(written->offset, by_position ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                  "GROUP BY cannot hold an aggregate or window function.");
    }
  }
  if (const BoundPtr column = given.groups_by_all ? column_named_all(scope, binder.offset) : nullptr) {
    if (!column->has_aggregate) return {group_key(column)};
  }
  for (const Binding& output : outputs) {
    if (given.groups_by_all && !output.expr->has_aggregate) keys.push_back(group_key(output.expr));
  }
  return keys;
}

std::vector<Ordering> order_keys(Binder& binder, const Query& whole, const Bindings& outputs, const Scope& scope) {
  std::vector<Ordering> keys;
  for (const Order& order : whole.order_by) {
    BoundPtr key = order.expression ? output_at(binder, *order.expression, outputs, "ORDER")
                                    : column_named_all(scope, binder.offset);
    if (order.expression && !key) key = bind_expression(binder, *order.expression, scope, order_rules);
    for (const BoundPtr& each : key ? BoundList{key} : exprs_of(outputs))
      keys.push_back({each, order.descending, order.nulls_first});
  }
  return keys;
}

BoundPtr bind_test(Binder& binder, const ExpressionPtr& given, const Scope& scope, const ClauseRules& rules) {
  return given ? as_condition(bind_expression(binder, *given, scope, rules), rules.name) : nullptr;
}

}  // namespace

BoundQuery bind_select(Binder& binder, const Query::Select& given, const Query& whole, const BoundFrom& source,
                       int first_relation, OuterScope* outer, const Bindings& carried) {
  Unnesting::IsInput is_column = columns_of(first_relation, binder.relations);
  Scope scope{source.columns, outer};
  const BoundPtr where = given.where ? bind_condition(binder, *given.where, scope, "WHERE") : nullptr;
  std::vector<Unnesting> generators;
  const Bindings outputs = bind_select_list(binder, given, scope, generators);
  scope.outputs = &outputs;
  const BoundList keys = group_keys(binder, given, outputs, scope);
  BoundPtr qualify = keys.empty() ? bind_test(binder, given.qualify, scope, qualify_rules) : nullptr;
  scope.prefers_outputs = true;
  const std::vector<Ordering> order = order_keys(binder, whole, outputs, scope);
  for (const BoundPtr& key : keys) {
    if (key->form == BoundForm::column) scope.grouped_columns.push_back(key);
  }
  const BoundPtr having = bind_test(binder, given.having, scope, having_rules);
  if (!qualify) qualify = bind_test(binder, given.qualify, scope, qualify_rules);

  Bindings results = outputs;
  results.insert(results.end(), carried.begin(), carried.end());
  logical::Select clauses{exprs_of(results), source.from, where};
  BoundList computed = clauses.outputs;
  for (Unnesting& each : generators) computed.push_back(each.generator());
  const bool has_window =
      std::ranges::any_of(computed, &BoundExpression::has_window) || (qualify && qualify->has_window);
  const bool is_grouped = !keys.empty() || !given.grouping_sets.empty() || having ||
                          std::ranges::any_of(computed, &BoundExpression::has_aggregate);
  if (qualify && !has_window) {
    throw Fault(qualify->offset, "QUALIFY_REQUIRES_WINDOW_FUNCTION", "QUALIFY needs a window function.",
                "Use WHERE or HAVING.");
  }
  if (source.holds_recursion && (is_grouped || has_window))
    throw misplaced_recursion(whole.offset, "in a query with aggregate or window functions");
  if (is_grouped && has_window && !generators.empty())
    throw unsupported(whole.offset, "a generator beside both aggregate and window functions", "Use a subquery.");

  Grouping grouping(keys, scope.columns, is_column,
                    {keys.empty() ? "MISSING_GROUP_BY" : "MISSING_AGGREGATION",
                     "must be in GROUP BY or inside an aggregate function"});
  std::optional<Unnesting> repeated;
  if (!given.grouping_sets.empty())
    repeated = grouping.use_sets(given.grouping_sets, binder.new_relation(), whole.offset);
  const auto restate = [&](const BoundPtr& expr) {
    if (!is_grouped && expr->has_aggregate)
      throw Fault(expr->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "An aggregate function here needs GROUP BY.");
    return is_grouped ? grouping.restate(expr) : expr;
  };
  for (BoundPtr& expr : clauses.outputs) {
    expr = restate(expr);
    if (given.distinct && expr->type.contains(Kind::map)) {
      throw Fault(expr->offset, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "DISTINCT cannot compare maps.");
    }
  }
  for (Unnesting& each : generators) each.generator() = restate(each.generator());
  if (is_grouped) clauses.keys = grouping.grouped();
  if (having) clauses.having = restate(having);
  if (is_grouped && keys.empty() &&
      std::ranges::any_of(computed, has_registered_aggregate)) {  // Spark calls none on no rows.
    const BoundPtr has_rows =
        bind_call(">", whole.offset, {bind_call("count", whole.offset, {int_literal(1)}), int_literal(0)});
    clauses.having = having ? bind_call("#and_in_any_order", whole.offset, {has_rows, clauses.having}) : has_rows;
  }
  if (qualify) clauses.qualify = restate(qualify);
  const Grouping distinct(clauses.outputs, scope.columns, columns_of(first_relation, std::numeric_limits<int>::max()),
                          {"UNRESOLVED_COLUMN.WITH_SUGGESTION", "must be selected, to order a DISTINCT result by it"});
  for (const auto& [key, descending, nulls_first] : order) {
    const auto output = std::ranges::find_if(outputs, [&](const Binding& each) { return same(each.expr, key); });
    const bool needs_guard = binder.has_outer_join && clauses.order.empty() && nulls_first && takes_top_n_filter(*key);
    const BoundPtr sorted = output != outputs.end() && !key->type.is_nested() && !needs_guard
                                ? native(key->offset, {}, std::to_string(output - outputs.begin() + 1), {})
                                : sort_key(given.distinct ? distinct.restate(restate(key)) : restate(key));
    clauses.order.push_back({needs_guard ? opaque(sorted) : sorted, descending, nulls_first});
  }
  if (given.distinct) std::ranges::transform(clauses.outputs, clauses.outputs.begin(), as_grouped);
  position_inputs(clauses, generators, is_column, binder.relations);
  if (repeated) repeat_inputs(clauses, *std::move(repeated), generators, is_column);
  if (given.grouping_sets.empty()) position_sources(clauses, generators, is_column, binder.relations);
  position_results(clauses, generators, is_column, binder.relations);

  clauses.is_distinct = given.distinct;
  std::vector<Field> columns = fields_of(results);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (results[i].expr->form != BoundForm::column) columns[i].type = columns[i].type.unpadded();
  }
  return {node(std::move(clauses), whole.offset), std::move(columns)};
}

}  // namespace rowcall::sql
