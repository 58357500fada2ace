// WHERE and ON. In Spark, `kind = 'number' AND CAST(v AS INT) > 2` never casts the other kinds' rows, and people rely
// on that. DuckDB reorders and moves tests, so those that can fail are guarded, in a way that leaves it the rest to
// plan joins and scans with.
#include <algorithm>
#include <map>
#include <set>

#include "sql/binder/unnesting.h"

namespace rowcall::sql {
namespace {

using Relations = std::set<int>;

struct Test {
  BoundPtr expr;
  Relations relations;
  bool needs_guard;
};

Relations relations_in(const BoundPtr& expr) {
  Relations found;
  for (const BoundPtr& each : columns_in(expr)) found.insert(each->relation);
  return found;
}

void collect_conjuncts(const Expression& given, std::vector<const Expression*>& found) {
  if (given.operation != "#and") {
    found.push_back(&given);
    return;
  }
  for (const ExpressionPtr& operand : given.operands) collect_conjuncts(*operand, found);
}

// Spark too computes both sides of such a test for all rows, before it pairs them.
bool is_join_key(const Expression& given, const BoundExpression& expr) {
  if ((given.operation != "=" && given.operation != "<=>") || expr.operands.size() != 2) return false;
  const Relations left = relations_in(expr.operands[0]);
  const Relations right = relations_in(expr.operands[1]);
  return !left.empty() && !right.empty() && std::ranges::find_first_of(left, right) == left.end();
}

// The last of the tests, on the rows that pass those before it that need no other table.
BoundPtr guarded(std::span<const Test> tests) {
  const Test& last = tests.back();
  Sql sql("CASE");
  bool has_guard = false;
  for (const Test& earlier : tests.first(tests.size() - 1)) {
    const bool is_repeatable =
        !earlier.expr->is_volatile || (earlier.needs_guard && earlier.relations == last.relations);
    if (!is_repeatable || !std::ranges::includes(last.relations, earlier.relations)) continue;
    sql << " WHEN " << earlier.expr << " IS NOT TRUE THEN false";
    has_guard = true;
  }
  const Offset offset = last.expr->offset;
  const BoundPtr test =
      has_guard ? finish((sql << " ELSE " << last.expr << " END").draft(BoundForm::conditional, Kind::boolean, offset))
                : last.expr;
  // DuckDB does not move a narrowing cast into a subquery, where it might come before that query's own tests.
  return last.relations.size() > 1 ? test
                                   : native(offset, Kind::boolean, "CAST(CAST(? AS TINYINT) AS BOOLEAN)", {test});
}

// Each test sees only the rows that passed those before it, which decides what values a seeded call gives to which.
// The first tests, and those that join tables, also stand alone for DuckDB to plan with.
BoundPtr in_order(const std::vector<Test>& tests, Offset offset) {
  BoundList parts;
  Sql sql("CASE");
  bool is_first = true;
  for (const Test& test : tests) {
    const bool is_plain = !test.needs_guard && !test.expr->is_volatile;
    is_first = is_first && is_plain;
    if (is_first || (is_plain && test.relations.size() > 1)) parts.push_back(test.expr);
    if (!is_first) sql << " WHEN " << test.expr << " IS NOT TRUE THEN false";
  }
  parts.push_back(finish((sql << " ELSE true END").draft(BoundForm::conditional, Kind::boolean, offset)));
  return bind_call("#and_in_any_order", offset, std::move(parts));
}

}  // namespace

BoundPtr bind_condition(Binder& binder, const Expression& given, const Scope& scope, std::string_view clause) {
  std::vector<const Expression*> conjuncts;
  collect_conjuncts(given, conjuncts);
  std::vector<Test> tests;
  std::map<Relations, std::size_t> last_guarded;
  for (const Expression* conjunct : conjuncts) {
    const bool is_row_in_subquery =
        conjunct->form == Expression::Form::in_subquery && conjunct->operands[0]->operation == "#row";
    ClauseRules rules = row_rules(clause);
    rules.polarity = Polarity::in_filter;
    const BoundPtr written = is_row_in_subquery ? bind_subquery(binder, *conjunct, scope, {}, Unknown::may_be_false)
                                                : bind_expression(binder, *conjunct, scope, rules);
    const BoundPtr expr =
        conjuncts.size() == 1 ? as_condition(written, clause) : bind_call("#and", conjunct->offset, {written});
    const Test& test = tests.emplace_back(expr, relations_in(expr), expr->can_fail && !is_join_key(*conjunct, *expr));
    if (test.needs_guard) last_guarded[test.relations] = tests.size() - 1;
  }
  if (std::ranges::any_of(tests, uses_position, &Test::expr)) return in_order(tests, given.offset);
  BoundList parts;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (!tests[i].needs_guard) {
      parts.push_back(tests[i].expr);
    } else if (last_guarded.at(tests[i].relations) == i) {
      parts.push_back(guarded(std::span(tests).first(i + 1)));
    }
  }
  return bind_call("#and_in_any_order", given.offset, std::move(parts));
}

}  // namespace rowcall::sql
