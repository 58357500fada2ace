#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowcall {

using TextMap = std::map<std::string, std::string, std::less<>>;

// Unicode's simple case mappings, one character at a time.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole text as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

// "1,234", and "1 row" or "1,234 rows".
std::string with_commas(std::int64_t number);
std::string counted(std::int64_t number, std::string_view noun);

// The length of the longest prefix that is valid UTF-8.
std::size_t valid_utf8_length(std::string_view bytes);
std::string_view first_characters(std::string_view text, std::size_t count);
// Line `number`, counting from 1, without its line end; empty past the last.
std::string_view line_at(std::string_view text, int number);

// Terminal columns.
std::size_t display_width(std::string_view text);
// One line that cannot drive a terminal: control characters become escapes such as \n and \x1b.
std::string printable(std::string_view text);

// The candidate that `name` is a likely typo of.
std::optional<std::string> closest(std::string_view name, const std::vector<std::string>& candidates);

// The same in every release, so it may be stored. Not for secrets.
std::uint64_t stable_hash(std::string_view bytes);

}  // namespace rowcall
