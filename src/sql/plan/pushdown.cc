#include "sql/plan/pushdown.h"

#include <algorithm>
#include <map>

namespace rowcall::sql {
namespace {

using Filters = std::vector<ColumnFilter>;
using FiltersByRelation = std::map<int, Filters>;

void add_filter(const BoundPtr& tested, ColumnFilter filter, FiltersByRelation& found) {
  const BoundPtr& column = tested->op == Operator::widening ? tested->operands[0] : tested;
  if (column->form != BoundForm::column || column->index < 0) return;
  filter.column = column->index;
  found[column->relation].push_back(std::move(filter));
}

Operator mirrored(Operator test) {
  constexpr std::array mirrors{Operator::other,         Operator::equal, Operator::greater,
                               Operator::greater_equal, Operator::less,  Operator::less_equal};
  return mirrors.at(static_cast<std::size_t>(test));
}

void collect_filters(const BoundPtr& test, FiltersByRelation& found) {
  if (test->op == Operator::conjunction) {
    for (const BoundPtr& operand : test->operands) collect_filters(operand, found);
  }
  if (test->op != Operator::in_list && (test->op < Operator::equal || test->op > Operator::greater_equal)) return;
  BoundList operands = test->operands;
  ColumnFilter filter{0, test->op, operands[0]->type};
  if (test->op != Operator::in_list && operands[0]->is_literal()) {
    std::swap(operands[0], operands[1]);
    filter.test = mirrored(test->op);
  }
  for (const BoundPtr& constant : std::span(operands).subspan(1)) {
    if (!constant->is_literal() || constant->is_null()) return;
    filter.constants.push_back(constant->value());
  }
  add_filter(operands[0], std::move(filter), found);
}

NodePtr into_query(const NodePtr& query, const Filters& filters);

BoundPtr in_subqueries(const BoundPtr& expr) {
  BoundExpression copy = *expr;
  if (copy.subquery) copy.subquery = into_query(copy.subquery, {});
  std::ranges::transform(copy.operands, copy.operands.begin(), in_subqueries);
  const bool is_same = copy.subquery == expr->subquery && copy.operands == expr->operands;
  return is_same ? expr : std::make_shared<const BoundExpression>(std::move(copy));
}

// Either side of an outer join may lose rows too, since their partners then get a NULL, which fails the same filter.
NodePtr into_from(const NodePtr& from, FiltersByRelation& filters) {
  if (const auto* scan = std::get_if<logical::Scan>(&from->op); scan != nullptr && scan->table->provider)
    return node(logical::Scan{scan->table, scan->relation, filters[scan->relation]}, from->offset);
  const auto* inner = std::get_if<logical::Subquery>(&from->op);
  return rewritten(from, in_subqueries, [&](const NodePtr& input) {
    return inner != nullptr ? into_query(input, filters[inner->relation]) : into_from(input, filters);
  });
}

// `filters` are on the query's own columns.
NodePtr into_query(const NodePtr& query, const Filters& filters) {
  if (const auto* select = std::get_if<logical::Select>(&query->op)) {
    FiltersByRelation below;
    if (select->where) collect_filters(select->where, below);
    const bool lets_through = !select->keys && !select->limit && !select->skip && !select->keeps_inputs &&
                              select->internal_outputs.empty() && !query->is_volatile &&
                              std::ranges::none_of(query->exprs, &BoundExpression::has_window);
    for (const ColumnFilter& filter : lets_through ? filters : Filters{})
      add_filter(select->outputs[filter.column], filter, below);
    return rewritten(query, in_subqueries, [&](const NodePtr& from) { return into_from(from, below); });
  }
  const auto* with = std::get_if<logical::With>(&query->op);
  const bool is_set_operation = std::holds_alternative<logical::SetOperation>(query->op);
  return rewritten(query, in_subqueries, [&](const NodePtr& input) {
    return into_query(input, is_set_operation || (with != nullptr && input == with->body) ? filters : Filters{});
  });
}

}  // namespace

NodePtr push_filters(const NodePtr& root) { return into_query(root, {}); }

}  // namespace rowcall::sql
