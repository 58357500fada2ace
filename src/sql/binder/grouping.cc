#include "sql/binder/grouping.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/generators.h"
#include "sql/functions/groups.h"
#include "sql/lexer.h"
#include "sql/plan/optimiser_guards.h"

namespace rowcall::sql {
namespace {

// grouping_id has a bit for each.
constexpr std::size_t keys_of_sets_limit = 63;

// The keys are not known yet when such a call is met, so it is an aggregate that `restate` replaces.
BoundPtr placeholder(Call& call) {
  Sql sql(call.name + "(");
  return finish((sql.list(call.arguments) << ")")
                    .draft(BoundForm::aggregate, call.name == "grouping" ? Kind::int8 : Kind::int64, call.offset,
                           Operator::grouping));
}

// As in Spark, a + b and b + a are one key.
bool same_key(const BoundPtr& left, const BoundPtr& right) {
  if (same(left, right)) return true;
  if (left->extent.parts != right->extent.parts || left->is_volatile || left->sql_template != right->sql_template ||
      left->kernel != right->kernel || left->type != right->type || left->form != BoundForm::scalar ||
      left->operands.empty())
    return false;
  return std::ranges::equal(left->operands, right->operands, same_key) ||
         (left->op == Operator::commutative && same(left->operands[0], right->operands[1]) &&
          same(left->operands[1], right->operands[0]));
}

Value without_negative_zeros(Value value) {
  value.real += 0.0;
  for (Value& item : value.items) item = without_negative_zeros(std::move(item));
  return value;
}

}  // namespace

bool has_signed_zeros(const Type& type) { return type.contains(Kind::float32) || type.contains(Kind::float64); }

BoundPtr as_grouped(const BoundPtr& key) {
  if (!has_signed_zeros(key->type)) return key;
  if (key->type.is_floating())
    return native(key->offset, key->type, "(? + ?)", {key, literal(key->type, Value::of_real(0))});
  return kernel_call(key->offset, key->type, [](const Inputs& in) { return without_negative_zeros(in[0]); }, {key});
}

Grouping::Grouping(BoundList keys, const Bindings& columns, Unnesting::IsInput is_own_column, Ungrouped ungrouped)
    : keys_(std::move(keys)),
      grouped_(keys_),
      columns_(columns),
      is_own_column_(std::move(is_own_column)),
      ungrouped_(ungrouped) {}

Unnesting Grouping::use_sets(const std::vector<std::vector<std::size_t>>& sets, int relation, Offset offset) {
  std::vector<std::size_t> indexes;
  for (const BoundPtr& key : std::exchange(keys_, {})) {
    indexes.push_back(index_of(key).value_or(keys_.size()));
    if (indexes.back() == keys_.size()) keys_.push_back(key);
  }
  if (keys_.size() > keys_of_sets_limit) {
    throw Fault(offset, "GROUPING_SIZE_LIMIT_EXCEEDED",
                fmt::format("Grouping sets can hold at most {} different expressions.", keys_of_sets_limit));
  }
  Value rows = Value::of_items({});
  for (const std::vector<std::size_t>& set : sets) {
    Int128 id = (Int128{1} << keys_.size()) - 1;
    for (const std::size_t written : set) id &= ~(Int128{1} << (keys_.size() - 1 - indexes[written]));
    // Its number keeps a set apart from one that is the same.
    rows.items.push_back(Value::of_items({Value::of_integer(id), Value::of_integer(std::ssize(rows.items))}));
  }
  const std::vector<Field> fields{{"id", Kind::int64}, {"number", Kind::int32}};
  const BoundPtr array = literal(Type::array(Type::nested(Kind::structure, fields)), std::move(rows));
  Unnesting repeated(relation, generator(array, fields, offset));
  const BoundList of_set = repeated.generated();
  grouping_id_ = of_set[0];
  grouped_.clear();
  for (const BoundPtr& key : keys_)
    grouped_.push_back(
        native(key->offset, key->type, "CASE WHEN NOT ? THEN ? END", {leaves_out(grouped_.size()), key}));
  grouped_.insert(grouped_.end(), of_set.begin(), of_set.end());
  return repeated;
}

std::optional<std::size_t> Grouping::index_of(const BoundPtr& expr) const {
  const auto key = std::ranges::find_if(keys_, [&](const BoundPtr& each) { return same_key(each, expr); });
  return key == keys_.end() ? std::nullopt : std::optional<std::size_t>(key - keys_.begin());
}

BoundPtr Grouping::leaves_out(std::size_t index) const {
  return native(grouping_id_->offset, Kind::boolean, fmt::format("((? >> {}) & 1 = 1)", keys_.size() - 1 - index),
                {grouping_id_});
}

BoundPtr Grouping::grouping_call(const BoundExpression& call) const {
  if (!grouping_id_) {
    throw Fault(call.offset, "UNSUPPORTED_GROUPING_EXPRESSION",
                "grouping and grouping_id need GROUPING SETS, ROLLUP or CUBE.");
  }
  if (call.type.is(Kind::int64)) {
    if (call.operands.empty() || std::ranges::equal(call.operands, keys_, same)) return grouping_id_;
    throw Fault(call.offset, "GROUPING_ID_COLUMN_MISMATCH",
                "The arguments of grouping_id must be all the grouped expressions, in their order.");
  }
  const auto index = index_of(call.operands[0]);
  if (!index) throw Fault(call.offset, "GROUPING_COLUMN_MISMATCH", "The argument of grouping must be in GROUP BY.");
  return native(call.offset, call.type, "CAST(? AS TINYINT)", {leaves_out(*index)});
}

BoundPtr Grouping::restate(const BoundPtr& expr) const {
  // Functions have constant operands of their own, which are not keys however equal.
  if (expr->is_literal() && std::ranges::count(keys_, expr) == 0) return expr;
  if (const auto index = index_of(expr)) {
    // DuckDB's parser folds a NOT into a comparison, which is then no longer the key.
    const bool is_test = expr->type.is(Kind::boolean) && !expr->operands.empty();
    return is_test ? opaque(grouped_[*index]) : as_grouped(grouped_[*index]);
  }
  if (expr->form == BoundForm::aggregate) return expr->op == Operator::grouping ? grouping_call(*expr) : expr;
  if (is_own_column_(expr, false)) {
    const auto column = std::ranges::find_if(columns_, [&](const Binding& each) { return same(each.expr, expr); });
    throw Fault(expr->offset, std::string(ungrouped_.code),
                fmt::format("The column {} {}.", column == columns_.end() ? "here" : backquote(column->name),
                            ungrouped_.remedy));
  }
  if (expr->form == BoundForm::subquery) {
    for (const BoundPtr& outer : expr->operands) {
      if (!same(restate(outer), outer) && grouping_id_)
        throw unsupported(expr->offset, "a subquery that uses a column of a grouping set");
    }
    return expr;
  }
  BoundExpression copy = *expr;
  for (BoundPtr& operand : copy.operands) operand = restate(operand);
  return copy.operands == expr->operands ? expr : std::make_shared<const BoundExpression>(std::move(copy));
}

Functions grouping_functions() {
  return {
      {"grouping", "any", placeholder},
      {"grouping_id", "any*", placeholder},
  };
}

}  // namespace rowcall::sql
