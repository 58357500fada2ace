#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/optimisations.h"
#include "sql/resolve/clauses.h"
#include "sql/resolve/grouping.h"
#include "sql/resolve/lent_functions.h"
#include "sql/resolve/row_numbers.h"
#include "sql/terms/optimiser_guards.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

// The output that a bare number names, or null if the expression is something else.
TermPtr output_at(const Expression& given, const Bindings& outputs, std::string_view clause) {
  if (given.form != Form::literal || !given.type.is(Kind::int32) || given.value.is_null) return nullptr;
  const std::int64_t position = given.value.int64();
  if (position >= 1 && position <= std::ssize(outputs)) return outputs[position - 1].term;
  throw Fault(given.offset, fmt::format("{}_BY_POS_OUT_OF_RANGE", clause),
              fmt::format("The select list has no position {}.", position));
}

// It takes the place of the keyword in GROUP BY ALL and ORDER BY ALL. Null if there is none.
TermPtr column_named_all(Scope scope, Offset offset) {
  scope.enclosing = nullptr;
  const auto match = find_column(scope, {"all"}, false, offset);
  return match ? match->term : nullptr;
}

void refuse_generator(const TermPtr& term) {
  if (!term || !term->has_generator) return;
  throw Fault(term->offset, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
              "A generator can only be in the select list or FROM.");
}

bool has_lent_aggregate(const TermPtr& term) {
  if (!term->has_aggregate) return false;
  return (term->kernel == lent_kernel && term->operands[1]->type.is(Kind::array)) ||
         std::ranges::any_of(term->operands, has_lent_aggregate);
}

}  // namespace

Bindings Resolver::select_list(const Query::Select& given, Scope& scope, std::vector<Unnesting>& generators) {
  Bindings outputs;
  Bindings aliases;
  const Temporarily lateral(scope.outputs, &aliases);
  for (const Query::Item& item : given.items) {
    if (item.expression->form == Form::star) {
      for (const Binding& column : star(*item.expression, scope)) outputs.emplace_back(column.name, column.term);
      continue;
    }
    const TermPtr term = expression(*item.expression, scope);
    if (!term->has_generator) {
      if (!item.aliases.empty())
        throw Fault(term->offset, "MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes a list of aliases.");
      outputs.emplace_back(item.alias ? *item.alias : column_name(*item.expression), term);
      if (item.alias) aliases.push_back(outputs.back());
      continue;
    }
    if (term->form != Term::Form::generator || term->operands[0]->has_generator) {
      throw Fault(term->offset, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                  "A generator such as explode cannot be inside another expression.");
    }
    const Terms generated = generators.emplace_back(new_relation(), term).generated();
    const auto columns =
        generator_columns(term, item.alias ? std::vector{*item.alias} : item.aliases, "UDTF_ALIAS_NUMBER_MISMATCH");
    for (std::size_t i = 0; i < columns.size(); ++i)
      aliases.push_back(outputs.emplace_back(columns[i].name, generated[i]));
  }
  if (outputs.empty()) throw unsupported(given.items[0].expression->offset, "a query with no columns");
  return outputs;
}

Terms Resolver::group_keys(const Query::Select& given, const Bindings& outputs, const Scope& scope) {
  Terms keys;
  for (const ExpressionPtr& written : given.group_by) {
    const TermPtr by_position = output_at(*written, outputs, "GROUP");
    const TermPtr& key = keys.emplace_back(group_key(by_position ? by_position : expression(*written, scope)));
    if (key->has_generator)
      throw Fault(written->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "GROUP BY cannot hold a generator.");
    if (key->has_aggregate || key->has_window) {
      throw Fault(written->offset, by_position ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                  "GROUP BY cannot hold an aggregate or window function.");
    }
  }
  if (const TermPtr column = given.groups_by_all ? column_named_all(scope, offset_) : nullptr) {
    if (!column->has_aggregate) return {group_key(column)};
  }
  for (const Binding& output : outputs) {
    if (given.groups_by_all && !output.term->has_aggregate) keys.push_back(group_key(output.term));
  }
  return keys;
}

std::vector<std::pair<TermPtr, const Order*>> Resolver::order_keys(const Query& whole, const Bindings& outputs,
                                                                   const Scope& scope) {
  std::vector<std::pair<TermPtr, const Order*>> keys;
  for (const Order& order : whole.order_by) {
    if (!order.expression) {
      const TermPtr column = column_named_all(scope, offset_);
      for (const TermPtr& key : column ? Terms{column} : terms_of(outputs)) keys.emplace_back(key, &order);
      continue;
    }
    const TermPtr by_position = output_at(*order.expression, outputs, "ORDER");
    keys.emplace_back(by_position ? by_position : expression(*order.expression, scope), &order);
  }
  return keys;
}

// Rows that `run_id = constant` would drop need not be read from the run store.
void Resolver::narrow_provided_tables(const Expression& where, const Scope& scope) {
  if (where.operation == "#and") {
    for (const ExpressionPtr& operand : where.operands) narrow_provided_tables(*operand, scope);
  }
  if (where.operation != "=") return;
  const TermPtr test = expression(where, scope);
  for (std::size_t side = 0; side < test->operands.size(); ++side) {
    const TermPtr& other = test->operands[1 - side];
    for (const RunFilter& filter : run_filters_) {
      const bool is_local =
          std::ranges::any_of(scope.columns, [&](const Binding& each) { return each.term == filter.column; });
      if (is_local && other->is_literal() && same(test->operands[side], filter.column) &&
          takes(Optimisation::run_filters))
        filter.argument->value = other->value;
    }
  }
}

Relation Resolver::select(const Query::Select& given, const Query& whole, const Source& source, int first_relation,
                          Enclosing* enclosing) {
  Unnesting::IsInput is_column = columns_of(first_relation, relations_);
  Scope scope{source.columns, enclosing};
  const TermPtr where = given.where ? condition(*given.where, scope, "WHERE") : nullptr;
  if (where && !run_filters_.empty()) narrow_provided_tables(*given.where, scope);
  std::vector<Unnesting> generators;
  const Bindings outputs = select_list(given, scope, generators);
  scope.outputs = &outputs;
  const Terms keys = group_keys(given, outputs, scope);
  TermPtr qualify =
      given.qualify && keys.empty() ? as_condition(expression(*given.qualify, scope), "QUALIFY") : nullptr;
  scope.prefers_outputs = true;
  auto order = order_keys(whole, outputs, scope);
  for (const TermPtr& key : keys) {
    if (key->form == Term::Form::column) scope.grouped_columns.push_back(key);
  }
  TermPtr having = given.having ? as_condition(expression(*given.having, scope), "HAVING") : nullptr;
  if (given.qualify && !qualify) qualify = as_condition(expression(*given.qualify, scope), "QUALIFY");
  if (having && having->has_window)
    throw Fault(having->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "HAVING cannot hold a window function.",
                "Use QUALIFY.");
  refuse_generator(having);
  refuse_generator(qualify);

  Clauses clauses{terms_of(outputs), source.from, where};
  Terms computed = clauses.outputs;
  for (Unnesting& each : generators) computed.push_back(each.generator());
  const bool has_window = std::ranges::any_of(computed, &Term::has_window) || (qualify && qualify->has_window);
  const bool is_grouped =
      !keys.empty() || !given.grouping_sets.empty() || having || std::ranges::any_of(computed, &Term::has_aggregate);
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
  if (!given.grouping_sets.empty()) repeated = grouping.use_sets(given.grouping_sets, new_relation(), whole.offset);
  const auto restate = [&](const TermPtr& term) {
    if (!is_grouped && term->has_aggregate)
      throw Fault(term->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "An aggregate function here needs GROUP BY.");
    return is_grouped ? grouping.restate(term) : term;
  };
  for (TermPtr& term : clauses.outputs) {
    term = restate(term);
    if (given.distinct && term->type.contains(Kind::map)) {
      throw Fault(term->offset, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "DISTINCT cannot compare maps.");
    }
  }
  for (Unnesting& each : generators) each.generator() = restate(each.generator());
  if (is_grouped) clauses.keys = grouping.grouped();
  if (having) clauses.having = restate(having);
  if (is_grouped && keys.empty() &&
      std::ranges::any_of(computed, has_lent_aggregate)) {  // Spark calls none on no rows.
    const TermPtr has_rows =
        bind_call(">", whole.offset, {bind_call("count", whole.offset, {int_literal(1)}), int_literal(0)});
    clauses.having = having ? bind_call("#and_in_any_order", whole.offset, {has_rows, clauses.having}) : has_rows;
  }
  if (qualify) clauses.qualify = restate(qualify);
  const Grouping distinct(clauses.outputs, scope.columns, columns_of(first_relation, std::numeric_limits<int>::max()),
                          {"UNRESOLVED_COLUMN.WITH_SUGGESTION", "must be selected, to order a DISTINCT result by it"});
  for (const auto& [key, direction] : order) {
    refuse_generator(key);
    const auto output = std::ranges::find_if(outputs, [&](const Binding& each) { return same(each.term, key); });
    const bool needs_guard =
        has_outer_join_ && clauses.order.empty() && direction->nulls_first && takes_top_n_filter(*key);
    const TermPtr sorted = output != outputs.end() && !key->type.is_nested() && !needs_guard
                               ? native(key->offset, {}, std::to_string(output - outputs.begin() + 1), {})
                               : sort_key(given.distinct ? distinct.restate(restate(key)) : restate(key));
    clauses.order.push_back(
        native(key->offset, {}, "?" + order_text(*direction), {needs_guard ? opaque(sorted) : sorted}));
  }
  if (given.distinct) std::ranges::transform(clauses.outputs, clauses.outputs.begin(), as_grouped);
  position_inputs(clauses, generators, is_column, relations_);
  if (repeated) clauses.repeat_inputs(*std::move(repeated), generators, is_column);
  if (given.grouping_sets.empty()) position_sources(clauses, generators, is_column, relations_);
  position_results(clauses, generators, is_column, relations_);

  Relation result;
  if (!source.from && !where && !is_grouped && !qualify && order.empty()) result.known_row = values_of(clauses.outputs);
  Sql sql(given.distinct ? "SELECT DISTINCT " : "SELECT ");
  append_columns(sql, clauses.outputs) << clauses.rows(whole.offset);
  if (clauses.qualify) sql << " QUALIFY " << clauses.qualify;
  if (!clauses.order.empty()) (sql << " ORDER BY ").list(clauses.order);
  result.query = sql.query(whole.offset);
  for (const Binding& output : outputs) result.columns.push_back({output.name, output.term->type});
  return result;
}

}  // namespace rowcall::sql
