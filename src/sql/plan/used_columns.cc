#include "sql/plan/used_columns.h"

#include <ranges>

namespace rowcall::sql {
namespace {

using Columns = std::set<std::size_t>;

// Users come before what they use, so one pass finds all. Null for `wanted` stands for every column.
class Finder {
 public:
  void visit(const Node& part, const Columns* wanted) {
    const auto* select = std::get_if<logical::Select>(&part.op);
    const bool prunes = select != nullptr && wanted != nullptr && !select->is_distinct && select->order.empty();
    std::multiset<BoundPtr> unused;
    for (std::size_t i = 0; prunes && i < select->outputs.size(); ++i) {
      if (!wanted->contains(i)) unused.insert(select->outputs[i]);
    }
    for (const BoundPtr& expr : part.exprs) unused.contains(expr) ? void(unused.extract(expr)) : visit(*expr);

    if (const auto* with = std::get_if<logical::With>(&part.op)) {
      visit(*with->body, wanted);
      for (const auto& [name, entry] : std::views::reverse(with->entries)) visit(*entry, &of_entries_[name]);
      return;
    }
    if (const auto* named = std::get_if<logical::NamedRows>(&part.op))
      of_entries_[named->name].insert(used[named->relation].begin(), used[named->relation].end());
    const auto* subquery = std::get_if<logical::Subquery>(&part.op);
    const auto* operation = std::get_if<logical::SetOperation>(&part.op);
    const bool passes_on = operation != nullptr && operation->keyword == "UNION ALL";
    for (const NodePtr& input : std::views::reverse(part.inputs))
      visit(*input, subquery != nullptr ? &used[subquery->relation] : passes_on ? wanted : nullptr);
  }

  std::map<int, Columns> used;

 private:
  void visit(const BoundExpression& expr) {
    if (expr.form == BoundForm::column && expr.index >= 0) used[expr.relation].insert(expr.index);
    if (expr.subquery) visit(*expr.subquery, nullptr);
    for (const BoundPtr& operand : expr.operands) visit(*operand);
  }

  std::map<std::string, Columns> of_entries_;
};

}  // namespace

std::map<int, std::set<std::size_t>> used_columns(const NodePtr& root) {
  Finder finder;
  finder.visit(*root, nullptr);
  return std::move(finder.used);
}

}  // namespace rowcall::sql
