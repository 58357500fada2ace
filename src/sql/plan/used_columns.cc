#include "sql/plan/used_columns.h"

#include <ranges>

namespace rowcall::sql {
namespace {

using Columns = std::set<std::size_t>;

// Users come before what they use, so one pass finds all.
class Finder {
 public:
  // `wanted` is of a query's own columns. For a FROM clause it is only whether all are.
  void visit(const Node& part, const Columns& wanted) {
    const bool wants_all = wanted.contains(every_column);
    const auto* select = std::get_if<logical::Select>(&part.op);
    const bool prunes = select != nullptr && !wants_all && !select->is_distinct && select->order.empty();
    std::multiset<BoundPtr> unused;
    for (std::size_t i = 0; prunes && i < select->outputs.size(); ++i) {
      if (!wanted.contains(i)) unused.insert(select->outputs[i]);
    }
    for (const BoundPtr& expr : part.exprs) unused.contains(expr) ? void(unused.extract(expr)) : visit(*expr);

    if (const auto* with = std::get_if<logical::With>(&part.op)) {
      visit(*with->body, wanted);
      for (const auto& [name, entry] : std::views::reverse(with->entries)) visit(*entry, of_entries_[name]);
      return;
    }
    const int relation = relation_of(part);
    if (relation >= 0 && wants_all) used[relation].insert(every_column);
    if (const auto* named = std::get_if<logical::NamedRows>(&part.op))
      of_entries_[named->name].insert(used[relation].begin(), used[relation].end());
    const auto* operation = std::get_if<logical::SetOperation>(&part.op);
    const bool passes_on =
        (operation != nullptr && operation->keyword == "UNION ALL") || std::holds_alternative<logical::Join>(part.op);
    const Columns below = relation >= 0                                ? used[relation]
                          : passes_on                                  ? wanted
                          : select != nullptr && !select->keeps_inputs ? Columns{}
                                                                       : Columns{every_column};
    for (const NodePtr& input : std::views::reverse(part.inputs)) visit(*input, below);
  }

  std::map<int, Columns> used;

 private:
  void visit(const BoundExpression& expr) {
    if (expr.form == BoundForm::column && expr.index >= 0) used[expr.relation].insert(expr.index);
    if (expr.subquery) visit(*expr.subquery, {every_column});
    for (const BoundPtr& operand : expr.operands) visit(*operand);
  }

  std::map<std::string, Columns> of_entries_;
};

}  // namespace

int relation_of(const Node& from) {
  const auto number = [](const auto& op) {
    if constexpr (requires { op.relation; }) return op.relation;
    return -1;
  };
  return std::visit(number, from.op);
}

std::map<int, std::set<std::size_t>> used_columns(const NodePtr& root) {
  Finder finder;
  finder.visit(*root, {every_column});
  return std::move(finder.used);
}

}  // namespace rowcall::sql
