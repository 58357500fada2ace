#include "sql/plan/nodes.h"

#include <algorithm>

namespace rowcall::sql {
namespace {

using namespace logical;

// Where an operation keeps its expressions and its inputs.
struct Parts {
  explicit Parts(Operation& op) {
    std::visit([this](auto& each) { this->add(each); }, op);
  }

  void add(BoundPtr& expr) {
    if (expr) exprs.push_back(&expr);
  }
  void add(NodePtr& input) {
    if (input) inputs.push_back(&input);
  }
  template <typename Item>
  void add(std::vector<Item>& items) {
    for (Item& item : items) add(item);
  }
  template <typename Item>
  void add(std::pair<std::string, Item>& named) {
    add(named.second);
  }
  void add_all(auto&... parts) { (add(parts), ...); }

  void add(Ordering& order) { add(order.key); }
  void add(Subquery& op) { add(op.query); }
  void add(Join& op) { add_all(op.left, op.right, op.condition); }
  void add(Select& op) {
    add_all(op.outputs, op.internal_outputs, op.from, op.where);
    if (op.keys) add(*op.keys);
    add_all(op.having, op.qualify, op.order, op.limit, op.skip);
  }
  void add(Values& op) { add(op.rows); }
  void add(Range& op) { add(op.bounds); }
  void add(SetOperation& op) { add(op.inputs); }
  void add(With& op) { add_all(op.entries, op.body); }
  void add(Recursion& op) { add_all(op.anchor, op.step, op.anchor_total, op.step_total); }
  void add(logical::Insert& op) { add(op.rows); }
  void add(logical::Update& op) { add_all(op.table, op.assignments, op.from, op.where); }
  void add(Delete& op) { add_all(op.table, op.where); }
  void add(Tally& op) { add(op.query); }
  void add(Stage& op) { add(op.rows); }
  void add(Scan&) {}
  void add(NamedRows&) {}
  void add(AddColumns&) {}
  void add(DropStorage&) {}

  std::vector<BoundPtr*> exprs;
  std::vector<NodePtr*> inputs;
};

}  // namespace

bool ColumnFilter::passes(const Value& value) const {
  return !value.is_null && std::ranges::any_of(constants, [&](const Value& constant) {
    const auto order = compare(value, constant);
    if (order == 0) return test != Operator::less && test != Operator::greater;
    return order < 0 ? test == Operator::less || test == Operator::less_equal
                     : test == Operator::greater || test == Operator::greater_equal;
  });
}

NodePtr node(Operation op, Offset offset) {
  Node made{std::move(op), offset};
  const Parts parts(made.op);
  const auto* with = std::get_if<With>(&made.op);
  const auto take = [&](const auto& part, bool is_reached) {
    made.is_volatile |= part->is_volatile;
    --made.extent.parts;  // Rows of VALUES are as long as they were written, and may be very many.
    made.extent.add(part->extent, is_reached, offset);
    return part;
  };
  for (const BoundPtr* expr : parts.exprs) made.exprs.push_back(take(*expr, true));
  for (const NodePtr* input : parts.inputs)
    made.inputs.push_back(take(*input, with == nullptr || input == &with->body));
  return std::make_shared<const Node>(std::move(made));
}

NodePtr rewritten(const NodePtr& given, const std::function<BoundPtr(const BoundPtr&)>& change_expr,
                  const std::function<NodePtr(const NodePtr&)>& change_input) {
  Operation op = given->op;
  const Parts parts(op);
  for (BoundPtr* expr : parts.exprs) *expr = change_expr(*expr);
  for (NodePtr* input : parts.inputs) *input = change_input(*input);
  const NodePtr made = node(std::move(op), given->offset);
  return made->exprs == given->exprs && made->inputs == given->inputs ? given : made;
}

void Walk::operator()(const NodePtr& root) const {
  if (on_node) on_node(*root);
  for (const BoundPtr& expr : root->exprs) (*this)(expr);
  for (const NodePtr& input : root->inputs) (*this)(input);
}

void Walk::operator()(const BoundPtr& root) const {
  if (on_expr) on_expr(root);
  if (root->subquery) return (*this)(root->subquery);
  for (const BoundPtr& operand : root->operands) (*this)(operand);
}

const Select* bare_select(const Node& query) {
  const auto* select = std::get_if<Select>(&query.op);
  const bool is_bare =
      select != nullptr && query.inputs.empty() && !select->keys && query.exprs.size() == select->outputs.size();
  return is_bare ? select : nullptr;
}

std::string column_at(std::size_t index) { return "c" + std::to_string(index); }

}  // namespace rowcall::sql
