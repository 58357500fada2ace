#pragma once

#include <array>
#include <string_view>
#include <vector>

// What writing and reading by a date pattern share.
namespace rowcall::sql {

inline constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> day_names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                           "Friday", "Saturday", "Sunday"};
inline constexpr std::array<std::string_view, 2> half_days{"AM", "PM"};

inline std::string_view shortened(std::string_view name, std::size_t width) {
  return width < 4 ? name.substr(0, 3) : name;
}

// A run of one letter, a square bracket, or with no letter a byte that stands for itself.
struct PatternPart {
  char letter;
  std::size_t width;
  char literal = 0;
};

// Good until this thread's next call. Brackets come in pairs.
const std::vector<PatternPart>& pattern_parts(std::string_view pattern);

}  // namespace rowcall::sql
