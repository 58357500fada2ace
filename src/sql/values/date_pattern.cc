#include "sql/values/date_pattern.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {
namespace {

constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                       "May",       "June",     "July",     "August",
                                                       "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> day_names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 2> half_days{"AM", "PM"};

// A run of one letter, or with no letter a character that stands for itself.
struct Part {
  char letter;
  std::size_t width;
  char literal = 0;
};

std::size_t widest(char letter) {
  constexpr std::string_view letters = "yMdHhmsSaEDQXZ";
  constexpr std::array<std::size_t, letters.size()> widths{4, 4, 2, 2, 2, 2, 2, 9, 1, 4, 3, 2, 3, 3};
  const std::size_t known = letters.find(letter);
  return known == std::string_view::npos ? 0 : widths.at(known);
}

std::vector<Part> read_pattern(std::string_view pattern) {
  std::vector<Part> parts;
  bool is_quoted = false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    const bool is_special =
        ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || std::string_view("[]{}#").find(c) != std::string_view::npos;
    if (pattern.substr(i).starts_with("''")) {
      parts.push_back({0, 1, pattern[++i]});
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || !is_special) {
      parts.push_back({0, 1, c});
    } else {
      const std::size_t width = std::min(pattern.find_first_not_of(c, i), pattern.size()) - i;
      if (width > widest(c)) throw unsupported(0, fmt::format("'{}' in a date pattern", pattern.substr(i, width)));
      parts.push_back({c, width});
      i += width - 1;
    }
  }
  if (is_quoted)
    throw Error("INVALID_DATETIME_PATTERN", fmt::format("A quote in the pattern {} is never closed.", pattern));
  return parts;
}

std::string_view shortened(std::string_view name, std::size_t width) { return width < 4 ? name.substr(0, 3) : name; }

std::string format_part(const Part& part, std::int64_t days, std::int64_t time) {
  const CivilDate date = to_civil(days);
  const auto padded = [&](std::int64_t number) { return fmt::format("{:0{}}", number, part.width); };
  switch (part.letter) {
    case 'y':
      if (date.year < 0 || date.year > 9999) throw unsupported(0, "a date pattern on a year outside 0 to 9999");
      return padded(part.width == 2 ? date.year % 100 : date.year);
    case 'M':
      return part.width < 3 ? padded(date.month) : std::string(shortened(month_names.at(date.month - 1), part.width));
    case 'd':
      return padded(date.day);
    case 'D':
      return padded(days - to_days({date.year, 1, 1}).value_or(days) + 1);
    case 'Q':
      return padded((date.month + 2) / 3);
    case 'E':
      return std::string(shortened(day_names.at(floor_mod(days + 3, 7)), part.width));
    case 'H':
      return padded(time / micros_per_hour);
    case 'h':
      return padded((time / micros_per_hour + 11) % 12 + 1);
    case 'a':
      return std::string(half_days.at(time / micros_per_hour / 12));
    case 'm':
      return padded(time / micros_per_minute % 60);
    case 's':
      return padded(time / micros_per_second % 60);
    case 'S':
      return fmt::format("{:06}000", time % micros_per_second).substr(0, part.width);
    case 'X':
      return "Z";
    case 'Z':
      return "+0000";
    default:
      return {part.literal};
  }
}

class PatternReader {
 public:
  explicit PatternReader(std::string_view text) : rest_(text) {}

  // `reserved` digits belong to the parts that follow with nothing between.
  bool read(const Part& part, std::size_t reserved) {
    const auto field = [&](std::int64_t& value) {
      return number(part.width, part.width == 1 ? 18 : part.width, reserved, value);
    };
    switch (part.letter) {
      case 'y':
        if (!number(part.width, part.width % 2 == 0 ? part.width : 6, reserved, date_.year)) return false;
        date_.year += part.width == 2 ? 2000 : 0;
        return true;
      case 'M':
        return part.width < 3 ? field(date_.month) : name(month_names, part.width, date_.month);
      case 'd':
        return field(date_.day);
      case 'H':
        return field(hour_) && hour_ < 24;
      case 'h':
        is_clock_hour_ = true;
        return field(hour_) && hour_ >= 1 && hour_ <= 12;
      case 'a':
        return name(half_days, 4, half_day_);
      case 'm':
        return field(minute_) && minute_ < 60;
      case 's':
        return field(second_) && second_ < 60;
      case 'S':
        return fraction(part.width);
      case 'X':
      case 'Z':
        return zone(part);
      case 0:
        return word({&part.literal, 1});
      default:
        throw unsupported(0, fmt::format("'{}' in a pattern for reading a date", part.letter));
    }
  }

  std::optional<std::int64_t> result() const {
    if (half_day_ != 0 && !is_clock_hour_) throw unsupported(0, "'a' without 'h' in a pattern for reading a date");
    const auto days = to_days(date_);
    if (!days || !rest_.empty()) return std::nullopt;
    const std::int64_t hour = is_clock_hour_ ? hour_ % 12 + (half_day_ == 2 ? 12 : 0) : hour_;
    return to_micros(*days, hour * micros_per_hour + (minute_ - zone_minutes_) * micros_per_minute +
                                second_ * micros_per_second + micros_);
  }

 private:
  bool word(std::string_view expected) {
    const auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; };
    if (!std::ranges::equal(rest_.substr(0, expected.size()), expected, {}, fold, fold)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  bool name(std::span<const std::string_view> names, std::size_t width, std::int64_t& position) {
    for (position = 1; position <= std::ssize(names); ++position) {
      if (word(shortened(names[position - 1], width))) return true;
    }
    return false;
  }

  bool number(std::size_t fewest, std::size_t most, std::size_t reserved, std::int64_t& value) {
    const std::size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    const std::size_t size = std::min(most, std::max(fewest + reserved, digits) - reserved);
    if (digits < size) return false;
    value = *parse_integer(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return true;
  }

  bool fraction(std::size_t width) {
    const std::size_t before = rest_.size();
    if (!number(1, width, 0, micros_)) return false;
    for (std::size_t size = before - rest_.size(); size < 9; ++size) micros_ *= 10;
    micros_ /= 1000;
    return true;
  }

  bool zone(const Part& part) {
    if (part.letter == 'X' && word("Z")) return true;
    const bool is_west = word("-");
    std::int64_t hours = 0;
    std::int64_t minutes = 0;
    if ((!is_west && !word("+")) || !number(2, 2, 0, hours)) return false;
    if (part.letter == 'X' && part.width == 3 && !word(":")) return false;
    if (!number(2, 2, 0, minutes) && (part.letter != 'X' || part.width > 1)) return false;
    zone_minutes_ = (hours * 60 + minutes) * (is_west ? -1 : 1);
    return minutes < 60 && hours * 60 + minutes <= std::int64_t{18} * 60;
  }

  std::string_view rest_;
  CivilDate date_{1970, 1, 1};
  std::int64_t hour_ = 0;
  std::int64_t minute_ = 0;
  std::int64_t second_ = 0;
  std::int64_t micros_ = 0;
  std::int64_t half_day_ = 0;
  std::int64_t zone_minutes_ = 0;
  bool is_clock_hour_ = false;
};

}  // namespace

std::string format_timestamp(std::int64_t micros, std::string_view pattern) {
  std::string text;
  for (const Part& part : read_pattern(pattern)) {
    text += format_part(part, floor_divide(micros, micros_per_day), floor_mod(micros, micros_per_day));
  }
  return text;
}

std::optional<std::int64_t> read_timestamp(std::string_view text, std::string_view pattern) {
  const std::vector<Part> parts = read_pattern(pattern);
  PatternReader reader(text);
  std::string seen;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].letter != 0 && seen.find(parts[i].letter) != std::string::npos) {
      throw unsupported(0, "a pattern that reads one field of a date twice");
    }
    seen += parts[i].letter;
    std::size_t reserved = 0;
    for (std::size_t j = i + 1; j < parts.size() && parts[j].letter != 0 && parts[j].width == 2; ++j) reserved += 2;
    if (!reader.read(parts[i], reserved)) return std::nullopt;
  }
  return reader.result();
}

}  // namespace rowcall::sql
