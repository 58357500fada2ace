#include "sql/functions/seeded.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace rowcall::sql {
namespace {

thread_local Sequence* current = nullptr;

// The repeatable parts that make the expression NULL if they are.
void collect_nullable(const BoundPtr& expr, BoundList& found) {
  if (!expr->is_volatile) {
    if (!expr->is_literal()) found.push_back(expr);
  } else if (expr->form == BoundForm::scalar && expr->kernel != nullptr && expr->nulls == Nulls::propagate) {
    for (const BoundPtr& operand : expr->operands) collect_nullable(operand, found);
  }
}

BoundPtr unless_null(const BoundPtr& first, const BoundPtr& second) {
  BoundList nullable;
  collect_nullable(first, nullable);
  if (nullable.empty()) return second;
  Sql sql("CASE WHEN (");
  sql.list(nullable, ") IS NOT NULL AND (") << ") IS NOT NULL THEN " << second << " END";
  return finish(sql.draft(BoundForm::conditional, second->type, second->offset));
}

// A lambda's parameter lets the first operand be evaluated once, though NULL makes it needed twice.
BoundPtr unless_decided(const BoundPtr& first, const BoundPtr& second, bool is_or) {
  const std::string pattern =
      fmt::format("list_transform([?], lambda so_far: CASE WHEN so_far = {0} THEN {0} ELSE so_far {1} ? END)[1]", is_or,
                  is_or ? "OR" : "AND");
  return finish(Sql(pattern, {first, second}).draft(BoundForm::conditional, Kind::boolean, first->offset));
}

bool fits_in_lambda(const BoundPtr& expr) {
  return expr->form != BoundForm::subquery && !expr->has_aggregate && !expr->has_window &&
         std::ranges::all_of(expr->operands, fits_in_lambda);
}

}  // namespace

bool has_seeded(const BoundPtr& expr) {
  if (!expr || !expr->is_volatile || expr->form == BoundForm::aggregate || expr->form == BoundForm::subquery)
    return false;
  return is_seeded(*expr) || std::ranges::any_of(expr->operands, has_seeded);
}

BoundPtr skip_as_spark_does(Call& call) {
  if (call.size() < 2 || std::ranges::none_of(call.arguments, has_seeded)) return nullptr;
  if (call.name == "#and" || call.name == "#or") {
    const bool has_later = std::any_of(call.arguments.begin() + 1, call.arguments.end(), has_seeded);
    if (!has_later || !std::ranges::all_of(call.arguments, fits_in_lambda)) return nullptr;
    BoundPtr result = call[0];
    for (std::size_t i = 1; i < call.size(); ++i) result = unless_decided(result, call[i], call.name == "#or");
    return result;
  }
  constexpr std::array from_left{"+", "-", "*", "=", "<>", "<", "<=", ">", ">=", "pow", "power"};
  constexpr std::array from_right{"/", "div", "%", "mod", "pmod"};
  if (std::ranges::count(from_left, call.name) > 0 && has_seeded(call[1]))
    call.arguments[1] = unless_null(call[0], call[1]);
  if (std::ranges::count(from_right, call.name) > 0 && has_seeded(call[0]))
    call.arguments[0] = unless_null(call[1], call[0]);
  return nullptr;
}

Sequence::Turn::Turn(Sequence& sequence) : lock_(sequence.mutex_) { current = &sequence; }

bool Sequence::has_met(std::uint64_t number) {
  std::uint64_t& bits = current->met_[number / 64];
  const std::uint64_t before = std::exchange(bits, bits | std::uint64_t{1} << number % 64);
  return before == bits;
}

Value first_match(const Inputs& in) {
  if (!Sequence::has_met(in[0].int64())) return Value::of_boolean(true);
  throw Error("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
              "Several rows of the source would change the same row of the target.", {},
              "Remove the source's duplicates first, for example with QUALIFY row_number() OVER (...) = 1.");
}

Dice& Sequence::dice(std::int64_t seed) { return current->dice_ ? *current->dice_ : current->dice_.emplace(seed); }

}  // namespace rowcall::sql
