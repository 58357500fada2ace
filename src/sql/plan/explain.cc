#include "sql/plan/explain.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/history.h"
#include "sql/plan/printer.h"
#include "sql/plan/used_columns.h"

namespace rowcall::sql {
namespace {

class Explainer {
 public:
  explicit Explainer(const Plan& plan) : plan_(plan) {}

  void add(const NodePtr& part, std::size_t depth) {
    if (depth == 0) used_ = used_columns(part);
    depth_ = depth;
    text.append(depth * 2, ' ') += std::visit([this](const auto& op) { return this->title(op); }, part->op) + '\n';
    const std::vector<NodePtr> subqueries = std::exchange(subqueries_, {});
    for (const NodePtr& input : part->inputs) add(input, depth + 1);
    for (const NodePtr& query : subqueries) add(query, depth + 1);
  }

  std::string text;

 private:
  std::string shown(const BoundPtr& expr) {
    if (expr->is_literal()) return to_sql(expr->value(), expr->type);
    if (expr->subquery) return subqueries_.push_back(expr->subquery), "(subquery)";
    if (expr->form == BoundForm::column)
      return fmt::format("r{}.{}", expr->relation, expr->name.empty() ? column_at(expr->index) : expr->name);
    if (expr->sql_template.empty())
      return fmt::format("{}({})", expr->name.empty() ? "compute" : expr->name, shown(expr->operands));
    std::string result = expr->sql_template[0];
    for (std::size_t i = 0; i < expr->operands.size(); ++i)
      result += shown(expr->operands[i]) + expr->sql_template[i + 1];
    return result;
  }
  std::string shown(const Ordering& order) {
    return shown(order.key) + order_text(order.descending, order.nulls_first);
  }
  std::string shown(const std::pair<std::string, BoundPtr>& named) { return named.first + " = " + shown(named.second); }
  template <typename Item>
  std::string shown(const std::vector<Item>& items) {
    std::string result;
    for (const Item& item : items) result += (result.empty() ? "" : ", ") + shown(item);
    return result;
  }
  std::string clause(const char* name, const BoundPtr& expr) { return expr ? name + shown(expr) : ""; }

  std::string table(const std::string& storage) const {
    for (const ObjectPtr& each : plan_.written) {
      if (each->storage == storage) return join(each->path, ".");
      if (removed_storage(each->storage) == storage) return "the removed rows of " + join(each->path, ".");
    }
    return storage;
  }

  std::string title(const logical::Scan& op) {
    std::string result = fmt::format("Scan {} as r{}", join(op.table->path, "."), op.relation);
    for (const ColumnFilter& filter : op.narrowing.filters) {
      const auto constants = mapped(filter.constants, [&](const Value& each) { return to_sql(each, filter.type); });
      result += fmt::format(", offered {} {} {}", op.table->columns[filter.column].name, test_sql(filter.test),
                            join(constants, ", "));
    }
    if (!op.table->provider) return result;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < op.table->columns.size(); ++i) {
      if (used_[op.relation].contains(i) || used_[op.relation].contains(every_column)) columns.push_back(i);
    }
    for (const std::string& query : op.table->provider->remote_queries(op, columns))
      result += "\n" + std::string(depth_ * 2 + 2, ' ') + "Remote query: " + query;
    return result;
  }
  static std::string title(const logical::NamedRows& op) { return fmt::format("Read {} as r{}", op.name, op.relation); }
  static std::string title(const logical::Subquery& op) { return fmt::format("Subquery as r{}", op.relation); }
  std::string title(const logical::Join& op) {
    return "Join " + (join_keyword(op.kind) + clause(" on ", op.condition));
  }
  std::string title(const logical::Select& op) {
    std::string result = op.is_distinct ? "Select distinct " : op.keeps_inputs ? "Select *" : "Select ";
    result += shown(op.outputs);
    if (!op.internal_outputs.empty()) result += " with " + shown(op.internal_outputs);
    result += clause(" where ", op.where);
    if (op.keys) result += " group by (" + shown(*op.keys) + ")";
    result += clause(" having ", op.having);
    result += clause(" qualify ", op.qualify);
    if (!op.order.empty()) result += " order by " + shown(op.order);
    return result + clause(" limit ", op.limit) + clause(" offset ", op.skip);
  }
  static std::string title(const logical::Values& op) { return "Values, " + counted(std::ssize(op.rows), "row"); }
  std::string title(const logical::Range& op) { return "Range " + shown(op.bounds); }
  static std::string title(const logical::SetOperation& op) { return op.keyword; }
  static std::string title(const logical::With& op) {
    std::string result = "With";
    for (const auto& entry : op.entries) result += " " + entry.first;
    return result;
  }
  static std::string title(const logical::Recursion& op) { return "Recursion " + op.name; }
  std::string title(const logical::Insert& op) const { return "Insert into " + table(op.storage); }
  std::string title(const logical::Update& op) {
    const std::string result = "Update " + shown(op.assignments);
    return result + clause(" where ", op.where);
  }
  std::string title(const logical::Delete& op) { return "Delete" + clause(" where ", op.where); }
  static std::string title(const logical::Tally&) { return "Count for the history"; }
  static std::string title(const logical::Stage& op) { return "Keep rows as " + op.storage; }
  std::string title(const logical::AddColumns& op) const {
    return (op.first == 0 ? "Create " : "Add columns to ") + table(op.storage);
  }
  std::string title(const logical::DropStorage& op) const { return "Drop " + table(op.storage); }

  const Plan& plan_;
  std::map<int, std::set<std::size_t>> used_;
  std::size_t depth_ = 0;
  std::vector<NodePtr> subqueries_;  // Of the line in hand.
};

}  // namespace

std::string explain(const Plan& plan) {
  Explainer explainer(plan);
  if (plan.query) explainer.add(plan.query, 0);
  for (const NodePtr& step : plan.steps) explainer.add(step, 0);
  return explainer.text.empty() ? "It reads and writes no rows.\n" : std::move(explainer.text);
}

}  // namespace rowcall::sql
