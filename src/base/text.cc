#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>
#include <xxhash.h>

namespace rowcall {
namespace {

struct Character {
  utf8proc_int32_t code;  // Negative for a byte that is not UTF-8.
  std::string_view bytes;
};

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = -1;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
  const Character character{code, text.substr(0, std::max<utf8proc_ssize_t>(length, 1))};
  text.remove_prefix(character.bytes.size());
  return character;
}

std::string map_characters(std::string_view text, utf8proc_int32_t (*map)(utf8proc_int32_t)) {
  std::string mapped;
  mapped.reserve(text.size());
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.code < 0) {
      mapped += character.bytes;
      continue;
    }
    utf8proc_uint8_t bytes[4];
    mapped.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(map(character.code), bytes));
  }
  return mapped;
}

// Two neighbours in the wrong order count as one slip.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before(to.size() + 1);
  std::vector<std::size_t> last = before;
  std::vector<std::size_t> row = before;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1), last[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) { return map_characters(text, utf8proc_tolower); }

std::string to_upper(std::string_view text) { return map_characters(text, utf8proc_toupper); }

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    const Character a = take_character(left);
    const Character b = take_character(right);
    if (a.bytes == b.bytes) continue;
    if (a.code < 0 || b.code < 0 || utf8proc_tolower(a.code) != utf8proc_tolower(b.code)) return false;
  }
  return left.empty() && right.empty();
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string with_commas(std::int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::size_t valid_utf8_length(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    if (take_character(rest).code < 0) return bytes.size() - rest.size() - 1;
  }
  return bytes.size();
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) take_character(rest);
  return text.substr(0, text.size() - rest.size());
}

std::string_view line_at(std::string_view text, int number) {
  for (; number > 1; --number) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return "";
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = take_character(text);
    width += character.code < 0 ? 1 : utf8proc_charwidth(character.code);
  }
  return width;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code == '\n') {
      shown += "\\n";
    } else if (code == '\t') {
      shown += "\\t";
    } else if (code < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.back()));
    } else {
      shown += bytes;
    }
  }
  return shown;
}

std::optional<std::string> closest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t name_bytes_max = 255;  // The distance is quadratic, and nobody types a longer name.
  if (name.size() > name_bytes_max) return std::nullopt;
  const std::string wanted = to_lower(name);
  std::size_t best_distance = std::clamp<std::size_t>((name.size() + 2) / 3, 1, 4) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > name.size() + best_distance) continue;
    const std::size_t distance = edit_distance(wanted, to_lower(candidate));
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

std::uint64_t stable_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace rowcall
