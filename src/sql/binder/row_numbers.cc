#include <algorithm>

#include <fmt/format.h>

#include "sql/binder/unnesting.h"
#include "sql/functions/aggregation.h"
#include "sql/functions/seeded.h"

namespace rowcall::sql {
namespace {

Unnesting numbering(int relation) { return {relation, native(0, Kind::int64, "row_number() OVER () - 1", {})}; }

// Aggregates, keys and subqueries see other rows than the expression does. Gives whether it found any position.
bool put_position(BoundPtr& expr, int relation, const BoundList& keys = {}) {
  if (!expr || !expr->is_volatile || expr->form == BoundForm::aggregate || expr->form == BoundForm::subquery ||
      std::ranges::count(keys, expr) > 0)
    return false;
  if (is_row_position(*expr)) {
    expr = internal_column(relation, "element", Kind::int64, expr->offset);
    return true;
  }
  BoundExpression copy = *expr;
  bool found = false;
  for (BoundPtr& operand : copy.operands) found |= put_position(operand, relation, keys);
  if (found) expr = std::make_shared<const BoundExpression>(std::move(copy));
  return found;
}

// Whether it is volatile by itself, and not only by an aggregate or a subquery.
bool is_random(const BoundPtr& expr) {
  if (!expr || !expr->is_volatile || expr->form == BoundForm::aggregate || expr->form == BoundForm::subquery)
    return false;
  return std::ranges::none_of(expr->operands, &BoundExpression::is_volatile) ||
         std::ranges::any_of(expr->operands, is_random);
}

// DuckDB would move a random test that names no other result below the grouping or the windows.
void keep_after(BoundPtr& test, std::string_view result) {
  if (!is_random(test)) return;
  test = finish(Sql(fmt::format("CASE WHEN {} >= 0 THEN ? END", result), {test})
                    .draft(BoundForm::conditional, Kind::boolean, test->offset));
}

// The largest values round seeded calls that need no other row, so that each keeps the conditions that it stands under.
void collect_draws(const BoundPtr& expr, BoundList& found) {
  if (!has_seeded(expr)) return;
  const bool is_value = expr->form <= BoundForm::conditional && !expr->type.is(Kind::null);
  if (is_value && !expr->has_window && !expr->has_generator) return found.push_back(expr);
  for (const BoundPtr& operand : expr->operands) collect_draws(operand, found);
}

// Computes the draws in a subquery of their own, for all the rows that have passed WHERE. Numbering the rows puts them
// on one thread in their order, and DuckDB moves no later filter or limit below an OFFSET. `filter` becomes the WHERE.
void draw_in_order(const BoundList& draws, const BoundPtr& filter, logical::Select& clauses,
                   std::span<Unnesting> generators, Unnesting::IsInput& is_column, int& relations) {
  if (draws.empty()) return;
  Unnesting numbered = numbering(++relations);
  Unnesting drawn(++relations, nullptr);
  const Unnesting::IsInput is_input = [&](const BoundPtr& expr, bool in_subquery) {
    return is_column(expr, in_subquery) || std::ranges::count(draws, expr) > 0;
  };
  lift_results(clauses, drawn, generators, is_input);
  if (clauses.keys) {
    for (BoundPtr& key : *clauses.keys) key = drawn.lift(key, is_input);
  }
  clauses.having = drawn.lift(clauses.having, is_input);
  logical::Select rows = take_rows(clauses, false);
  clauses.where = drawn.lift(filter, is_input);
  BoundList columns = drawn.inputs();
  bool needs_numbers = false;
  for (BoundPtr& expr : columns) needs_numbers |= put_position(expr, numbered.relation());
  for (BoundPtr& expr : columns) expr = needs_numbers ? numbered.lift(expr, is_column) : expr;
  if (needs_numbers) rows = {.from = numbered.from(std::move(rows))};
  rows.outputs = std::move(columns);
  if (std::ranges::any_of(draws, has_seeded)) rows.skip = int_literal(0);
  clauses.from = node(logical::Subquery{node(std::move(rows), 0), relations}, 0);
  is_column = columns_of(relations, relations);
}

}  // namespace

bool uses_position(const BoundPtr& expr) {
  BoundPtr copy = expr;
  return put_position(copy, 0);
}

void position_inputs(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                     int& relations) {
  if (!is_random(clauses.where)) return;
  const BoundPtr where = clauses.where;
  BoundList plain;
  BoundList random;
  for (const BoundPtr& test : where->op == Operator::conjunction ? where->operands : BoundList{where})
    (is_random(test) ? random : plain).push_back(test);
  clauses.where = plain.empty() ? nullptr : bind_call("#and_in_any_order", where->offset, std::move(plain));
  const BoundPtr drawn = bind_call("#and_in_any_order", where->offset, std::move(random));
  draw_in_order({drawn}, drawn, clauses, generators, is_column, relations);
}

void position_sources(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                      int& relations) {
  BoundList draws;
  for (const BoundPtr& key : clauses.keys.value_or(BoundList{})) collect_draws(key, draws);
  if (!clauses.keys && !generators.empty()) collect_draws(generators[0].generator(), draws);
  draw_in_order(draws, nullptr, clauses, generators, is_column, relations);
}

void position_results(logical::Select& clauses, std::vector<Unnesting>& generators, const Unnesting::IsInput& is_column,
                      int& relations) {
  const BoundList keys = clauses.keys.value_or(BoundList{});
  bool found = put_position(clauses.qualify, relations + 1, keys);
  for (BoundPtr& expr : clauses.outputs) found |= put_position(expr, relations + 1, keys);
  for (Ordering& order : clauses.order) found |= put_position(order.key, relations + 1, keys);
  if (found) generators.push_back(numbering(++relations));
  keep_after(clauses.having, "count(*)");
  apply_generators(clauses, generators, is_column);
  BoundList draws;
  collect_draws(clauses.qualify, draws);
  for (const BoundPtr& expr : clauses.outputs) collect_draws(expr, draws);
  for (const Ordering& order : clauses.order) collect_draws(order.key, draws);
  Unnesting::IsInput is_numbered = columns_of(relations, relations);
  draw_in_order(draws, nullptr, clauses, {}, is_numbered, relations);
  keep_after(clauses.qualify, "row_number() OVER ()");
}

}  // namespace rowcall::sql
