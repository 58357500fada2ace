#include "sql/binder/unnesting.h"

#include <algorithm>

#include "sql/functions/generators.h"

namespace rowcall::sql {

BoundList Unnesting::generated() const {
  return generated_columns(
      generator_, internal_column(relation_, "element", generator_->operands[0]->type.child(0), generator_->offset));
}

BoundPtr Unnesting::lift(const BoundPtr& expr, const IsInput& is_input, bool in_subquery) {
  if (!expr || expr->is_literal()) return expr;
  if (is_input(expr, in_subquery)) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find_if(inputs_, [&](const BoundPtr& each) { return same(each, expr); }) - inputs_.begin());
    if (index == inputs_.size()) inputs_.push_back(expr);
    return column(relation_, index, {expr->name, expr->type}, expr->offset);
  }
  BoundExpression copy = *expr;
  for (BoundPtr& operand : copy.operands) operand = lift(operand, is_input, in_subquery || copy.subquery);
  const std::function<NodePtr(const NodePtr&)> lift_node = [&](const NodePtr& part) {
    return rewritten(part, [&](const BoundPtr& each) { return lift(each, is_input, true); }, lift_node);
  };
  if (copy.subquery) copy.subquery = lift_node(copy.subquery);
  const bool is_same = copy.operands == expr->operands && copy.subquery == expr->subquery;
  return is_same ? expr : std::make_shared<const BoundExpression>(std::move(copy));
}

NodePtr Unnesting::from(logical::Select rows) const {
  rows.outputs = inputs_;
  rows.internal_outputs = {{"element", generator_}};
  return node(logical::Subquery{node(std::move(rows), generator_->offset), relation_}, generator_->offset);
}

Unnesting::IsInput columns_of(int first, int last) {
  return [=](const BoundPtr& expr, bool) {
    return expr->form == BoundForm::column && expr->relation >= first && expr->relation <= last;
  };
}

logical::Select take_rows(logical::Select& query, bool with_grouping) {
  logical::Select rows{.from = std::move(query.from), .where = std::move(query.where)};
  if (with_grouping) {
    std::swap(rows.keys, query.keys);
    std::swap(rows.having, query.having);
  }
  return rows;
}

void lift_results(logical::Select& query, Unnesting& unnesting, std::span<Unnesting> later,
                  const Unnesting::IsInput& is_input) {
  for (BoundPtr& expr : query.outputs) expr = unnesting.lift(expr, is_input);
  for (Ordering& order : query.order) order.key = unnesting.lift(order.key, is_input);
  query.qualify = unnesting.lift(query.qualify, is_input);
  for (Unnesting& next : later) next.generator() = unnesting.lift(next.generator(), is_input);
}

void repeat_inputs(logical::Select& query, Unnesting repeated, std::span<Unnesting> generators,
                   const Unnesting::IsInput& is_column) {
  lift_results(query, repeated, generators, is_column);
  if (query.keys) {
    for (BoundPtr& key : *query.keys) key = repeated.lift(key, is_column);
  }
  query.having = repeated.lift(query.having, is_column);
  query.from = repeated.from(take_rows(query, false));
}

void apply_generators(logical::Select& query, std::span<Unnesting> generators, Unnesting::IsInput is_input) {
  if (query.keys) {
    is_input = [&](const BoundPtr& expr, bool in_subquery) {
      if (expr->form == BoundForm::aggregate) return !in_subquery;
      return holds_same(*query.keys, expr);
    };
  }
  for (std::size_t i = 0; i < generators.size(); ++i) {
    Unnesting& unnesting = generators[i];
    lift_results(query, unnesting, generators.subspan(i + 1), is_input);
    query.from = unnesting.from(take_rows(query, true));
    Walk{[&](const BoundPtr& expr) {
      if (expr->form != BoundForm::column ||
          std::ranges::count(generators.subspan(i), expr->relation, &Unnesting::relation) == 0)
        return;
      throw Fault(expr->offset, "UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  "A generator in the select list makes its columns after the rows are grouped.", "Use LATERAL VIEW.");
    }}(query.from);
    is_input = columns_of(unnesting.relation(), unnesting.relation());
  }
}

}  // namespace rowcall::sql
