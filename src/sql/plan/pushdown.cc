#include "sql/plan/pushdown.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "sql/plan/used_columns.h"

namespace rowcall::sql {
namespace {

struct Wanted {
  std::vector<RowTest> tests;
  std::optional<std::int64_t> limit;
};
using ByRelation = std::map<int, Wanted>;

// A test with the relation whose columns it is on.
struct Found {
  int relation;
  RowTest test;
};

bool is_compound(Operator op) { return op == Operator::conjunction || op == Operator::disjunction; }

std::optional<Found> on_column(const BoundPtr& tested, RowTest test) {
  const BoundPtr& column = tested->op == Operator::widening ? tested->operands[0] : tested;
  if (column->form != BoundForm::column || column->index < 0) return std::nullopt;
  test.comparison.column = column->index;
  return Found{column->relation, std::move(test)};
}

// Clears `is_whole` if it leaves a part out, and so lets more rows pass.
template <typename Parts, typename Convert>
std::optional<Found> compound(Operator op, const Parts& parts, bool& is_whole, Convert convert) {
  std::optional<Found> result;
  for (const auto& part : parts) {
    std::optional<Found> found = convert(part);
    if (found && !result) result = {found->relation, {op}};
    if (found && found->relation == result->relation) {
      result->test.parts.push_back(std::move(found->test));
      continue;
    }
    is_whole = false;
    if (op == Operator::disjunction) return std::nullopt;
  }
  return result;
}

Operator mirrored(Operator test) {
  constexpr std::array mirrors{Operator::other, Operator::equal,      Operator::greater,  Operator::greater_equal,
                               Operator::less,  Operator::less_equal, Operator::not_equal};
  return mirrors.at(static_cast<std::size_t>(test));
}

std::optional<Found> test_of(const BoundPtr& expr, bool& is_whole) {
  const Operator op = expr->op;
  if (is_compound(op))
    return compound(op, expr->operands, is_whole, [&](const BoundPtr& part) { return test_of(part, is_whole); });
  if (op == Operator::is_null || op == Operator::is_not_null) return on_column(expr->operands[0], {op});
  if (op == Operator::negation) {
    std::optional<Found> found = test_of(expr->operands[0], is_whole);
    if (found && found->test.op == Operator::in_list) {
      const ColumnFilter& list = found->test.comparison;
      const auto differs = [&](const Value& each) {
        return RowTest{Operator::not_equal, {list.column, Operator::not_equal, list.type, {each}}};
      };
      constexpr std::size_t list_max = 100;
      if (list.constants.size() > list_max) return std::nullopt;
      return Found{found->relation, {Operator::conjunction, {}, mapped(list.constants, differs)}};
    }
    if (!found || (found->test.op != Operator::is_null && found->test.op != Operator::equal)) return std::nullopt;
    found->test.op = found->test.op == Operator::equal ? Operator::not_equal : Operator::is_not_null;
    found->test.comparison.test = found->test.op;
    return found;
  }
  if (expr->form == BoundForm::column)
    return on_column(expr, {Operator::equal, {0, Operator::equal, Kind::boolean, {Value::of_boolean(true)}}});
  if (op != Operator::in_list && (op < Operator::equal || op > Operator::not_equal)) return std::nullopt;
  BoundList operands = expr->operands;
  ColumnFilter filter{0, op, operands[0]->type};
  if (op != Operator::in_list && operands[0]->is_literal()) {
    std::swap(operands[0], operands[1]);
    filter.test = mirrored(op);
  }
  for (const BoundPtr& constant : std::span(operands).subspan(1)) {
    if (!constant->is_literal() || constant->is_null()) return std::nullopt;
    filter.constants.push_back(constant->value());
  }
  return on_column(operands[0], {filter.test, filter});
}

// The same test of a select's input.
std::optional<Found> through(const BoundList& outputs, const RowTest& test, bool& is_whole) {
  if (!is_compound(test.op)) return on_column(outputs[test.comparison.column], test);
  return compound(test.op, test.parts, is_whole, [&](const RowTest& part) { return through(outputs, part, is_whole); });
}

bool rejects_nulls(const RowTest& test) {
  if (test.op == Operator::conjunction) return std::ranges::any_of(test.parts, rejects_nulls);
  return test.op != Operator::is_null && std::ranges::all_of(test.parts, rejects_nulls);
}

void add_conjuncts(const BoundPtr& expr, BoundList& found) {
  if (expr->op != Operator::conjunction) return found.push_back(expr);
  for (const BoundPtr& operand : expr->operands) add_conjuncts(operand, found);
}

Narrowing narrowing_of(const Wanted& wanted, const Object& table) {
  Narrowing result{.limit = wanted.limit};
  for (const RowTest& test : wanted.tests) {
    const ColumnFilter& filter = test.comparison;
    const bool is_filter =
        (test.op == Operator::in_list || (test.op >= Operator::equal && test.op < Operator::not_equal)) &&
        (filter.type.is_integral() || filter.column >= table.columns.size() ||
         filter.type == table.columns[filter.column].type);
    is_filter ? result.filters.push_back(filter) : result.tests.push_back(test);
  }
  return result;
}

class Pushdown {
 public:
  Pushdown(const Pushdown&) = delete;
  Pushdown& operator=(const Pushdown&) = delete;
  explicit Pushdown(const NodePtr& root) {
    Walk{.on_node = [&](const Node& each) {
      if (const auto* named = std::get_if<logical::NamedRows>(&each.op)) ++readers_[named->name];
    }}(root);
  }

  // What is `wanted` is of the query's own columns.
  NodePtr into_query(const NodePtr& query, const Wanted& wanted) {
    if (const auto* select = std::get_if<logical::Select>(&query->op)) {
      ByRelation below = wanted_below(*query, *select, wanted);
      return rewritten(query, in_subqueries_, [&](const NodePtr& from) { return into_from(from, below); });
    }
    if (const auto* with = std::get_if<logical::With>(&query->op)) {
      // An entry's reader comes after it.
      logical::With changed = *with;
      changed.body = into_query(with->body, wanted);
      for (auto& [name, entry] : std::views::reverse(changed.entries))
        entry = into_query(entry, readers_[name] == 1 ? of_entries_[name] : Wanted{});
      return node(std::move(changed), query->offset);
    }
    Wanted of_each;
    if (const auto* operation = std::get_if<logical::SetOperation>(&query->op))
      of_each = {wanted.tests, operation->keyword == "UNION ALL" ? wanted.limit : std::nullopt};
    return rewritten(query, in_subqueries_, [&](const NodePtr& input) { return into_query(input, of_each); });
  }

 private:
  static ByRelation wanted_below(const Node& query, const logical::Select& select, const Wanted& wanted) {
    ByRelation below;
    bool is_whole = true;
    const auto add = [&](std::optional<Found> found) {
      found ? below[found->relation].tests.push_back(std::move(found->test)) : void(is_whole = false);
    };
    BoundList conjuncts;
    if (select.where) add_conjuncts(select.where, conjuncts);
    for (const BoundPtr& each : conjuncts) add(test_of(each, is_whole));
    const bool maps_rows = !select.keys && !select.keeps_inputs && select.internal_outputs.empty() &&
                           !query.is_volatile && std::ranges::none_of(query.exprs, &BoundExpression::has_window) &&
                           std::ranges::none_of(query.exprs, &BoundExpression::has_generator);
    if (!maps_rows) return below;
    std::optional<std::int64_t> limit = wanted.limit;
    if (select.limit || select.skip) {
      limit = select.limit && select.limit->is_literal() ? std::optional(select.limit->value().int64()) : std::nullopt;
      if (limit && select.skip) *limit += select.skip->value().int64();
    } else {
      for (const RowTest& test : wanted.tests) add(through(select.outputs, test, is_whole));
    }
    const int relation = select.from ? relation_of(*select.from) : -1;
    const bool is_on_it = below.size() == below.count(relation);
    if (relation >= 0 && is_whole && is_on_it && select.order.empty() && !select.is_distinct && !select.having &&
        !select.qualify)
      below[relation].limit = limit;
    return below;
  }

  NodePtr into_from(const NodePtr& from, ByRelation& wanted) {
    if (const auto* scan = std::get_if<logical::Scan>(&from->op); scan != nullptr && scan->table->provider)
      return node(logical::Scan{scan->table, scan->relation, narrowing_of(wanted[scan->relation], *scan->table)},
                  from->offset);
    if (const auto* named = std::get_if<logical::NamedRows>(&from->op))
      of_entries_[named->name] = wanted[named->relation];
    // Either side of an outer join may lose rows too, since their partners then get NULLs, which fail the same test.
    if (const auto* join = std::get_if<logical::Join>(&from->op); join != nullptr && join->kind != JoinKind::inner) {
      for (auto& [relation, each] : wanted) std::erase_if(each.tests, std::not_fn(rejects_nulls));
    }
    const auto* inner = std::get_if<logical::Subquery>(&from->op);
    return rewritten(from, in_subqueries_, [&](const NodePtr& input) {
      return inner != nullptr ? into_query(input, wanted[inner->relation]) : into_from(input, wanted);
    });
  }

  const std::function<BoundPtr(const BoundPtr&)> in_subqueries_ = [this](const BoundPtr& expr) {
    BoundExpression copy = *expr;
    if (copy.subquery) copy.subquery = into_query(copy.subquery, {});
    std::ranges::transform(copy.operands, copy.operands.begin(), in_subqueries_);
    const bool is_same = copy.subquery == expr->subquery && copy.operands == expr->operands;
    return is_same ? expr : std::make_shared<const BoundExpression>(std::move(copy));
  };
  std::map<std::string, int> readers_;  // Of each entry of WITH.
  std::map<std::string, Wanted> of_entries_;
};

}  // namespace

NodePtr push_filters(const NodePtr& root) { return Pushdown(root).into_query(root, {}); }

}  // namespace rowcall::sql
