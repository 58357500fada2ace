#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/error.h"
#include "sql/limits.h"

// For kernels that work on strings, which are always valid UTF-8.
namespace rowcall::sql {

inline bool begins_character(char byte) { return (byte & 0xC0) != 0x80; }

inline std::int64_t character_count(std::string_view text) { return std::ranges::count_if(text, begins_character); }

// Java counts a character of four bytes twice.
inline std::int64_t java_length(std::string_view text) {
  return character_count(text) + std::ranges::count_if(text, [](unsigned char c) { return c >= 0xF0; });
}

// Zero for empty text.
int first_code(std::string_view bytes);

std::string in_upper_case(std::string_view input);
std::string in_lower_case(std::string_view input);
// Of each word between spaces.
std::string in_title_case(std::string_view input);

// The size in bytes of the first `count` characters.
inline std::size_t prefix_size(std::string_view text, std::int64_t count) {
  std::size_t size = 0;
  for (; size < text.size(); ++size) {
    if (begins_character(text[size]) && count-- <= 0) break;
  }
  return size;
}

inline void pad(std::string& text, std::int64_t length) {
  text.append(std::max<std::int64_t>(length - character_count(text), 0), ' ');
}

inline std::string_view take_character(std::string_view& text) {
  const std::string_view first = text.substr(0, prefix_size(text, 1));
  text.remove_prefix(first.size());
  return first;
}

inline void check_made_size(std::size_t bytes) {
  if (bytes <= made_string_bytes_limit) return;
  throw Error("LIMIT_EXCEEDED",
              fmt::format("The string would pass the limit of {} MiB.", made_string_bytes_limit >> 20));
}

}  // namespace rowcall::sql
