// For reading a value's text from the left. Each removes what it takes.
#pragma once

#include <algorithm>
#include <string_view>

namespace rowcall::sql {

inline bool take(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

inline std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

// -1 for a minus, and otherwise 1.
inline int take_sign(std::string_view& text) {
  if (take(text, '-')) return -1;
  take(text, '+');
  return 1;
}

inline std::string_view take_digits(std::string_view& text) {
  const std::string_view digits{text.begin(), std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; })};
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace rowcall::sql
