#include "tasks/condition.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "base/json_text.h"

namespace rowcall::tasks {
namespace {

// Unlike a double, a long double tells any two 64-bit integers apart.
long double number_in(std::string_view operand, std::string_view side, const Place& place) {
  std::string_view text = trim(operand);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  long double number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end() || !std::isfinite(number)) {
    throw Error("INVALID_CONDITION",
                fmt::format("the condition compares numbers, but its {} operand is {}", side,
                            json_quote(first_characters(operand, 100))),
                place, "only EQUAL_TO and NOT_EQUAL compare text");
  }
  return number;
}

}  // namespace

bool condition_holds(model::Comparison comparison, std::string_view left, std::string_view right, const Place& place) {
  using enum model::Comparison;
  if (comparison == equal) return left == right;
  if (comparison == not_equal) return left != right;
  const long double first = number_in(left, "left", place);
  const long double second = number_in(right, "right", place);
  if (first == second) return comparison == greater_or_equal || comparison == less_or_equal;
  return (first > second) == (comparison == greater || comparison == greater_or_equal);
}

}  // namespace rowcall::tasks
