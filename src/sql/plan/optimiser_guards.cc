#include "sql/plan/optimiser_guards.h"

#include <algorithm>

namespace rowcall::sql {
namespace {

bool is_inequality(const BoundExpression& expr) {
  return expr.op >= Operator::less && expr.op <= Operator::greater_equal;
}

}  // namespace

BoundPtr opaque(const BoundPtr& expr) { return native(expr->offset, expr->type, "greatest(?)", {expr}); }

bool takes_top_n_filter(const BoundExpression& key) {
  return !key.type.is_nested() && !key.is_literal() && !key.is_volatile && !key.has_aggregate && !key.has_window &&
         !key.has_generator;
}

BoundPtr with_opaque_inequalities(const BoundPtr& test) {
  if (!test->type.is(Kind::boolean) || test->operands.empty()) return test;
  BoundExpression copy = *test;
  if (is_inequality(copy) && std::ranges::none_of(copy.operands, &BoundExpression::is_literal)) {
    copy.operands[1] = opaque(copy.operands[1]);
  } else {
    std::ranges::transform(copy.operands, copy.operands.begin(), with_opaque_inequalities);
  }
  return finish(std::move(copy));
}

BoundPtr with_opaque_null_tests(const BoundPtr& conjunction) {
  return std::ranges::count(conjunction->operands, Operator::is_null, &BoundExpression::op) < 2 ? conjunction
                                                                                                : opaque(conjunction);
}

bool is_distinct_from(const BoundExpression& expr) {
  return expr.op == Operator::negation && expr.operands[0]->op == Operator::not_distinct;
}

bool is_long_in_list(const BoundExpression& expr) { return expr.op == Operator::in_list && expr.operands.size() > 5; }

}  // namespace rowcall::sql
