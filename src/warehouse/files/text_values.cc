// Text to values and types, by the rules of Spark's readers.
#include <algorithm>

#include "base/text.h"
#include "sql/plan/coercion.h"
#include "sql/values/cast.h"
#include "sql/values/date_pattern.h"
#include "sql/values/datetime.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// Spark puts it on today's date.
bool is_time_of_day(std::string_view text) {
  text = trim(text);
  const std::size_t digits = std::ranges::find_if_not(text, is_digit) - text.begin();
  return (digits == 1 || digits == 2) && text.substr(digits).starts_with(':');
}

std::optional<Value> time_of(const std::string& text, const Type& type, const FileOptions& options) {
  const std::string& pattern = type.is(Kind::date) ? options.date_pattern : options.timestamp_pattern;
  const sql::ZoneScope zone(*options.zone);
  if (pattern.empty() && type.is(Kind::timestamp) && is_time_of_day(text)) {
    const std::int64_t today = sql::day_of(options.zone->to_local(options.now));
    return try_cast_text(to_text(Value::of_integer(today), Kind::date) + " " + std::string(trim(text)), type);
  }
  if (pattern.empty()) return try_cast_text(text, type);
  const auto time = sql::read_timestamp(text, pattern);
  if (!time) return std::nullopt;
  if (type.is(Kind::timestamp)) return Value::of_integer(time->instant(*options.zone));
  return Value::of_integer(type.is(Kind::date) ? sql::day_of(time->local) : time->local);
}

// Whether its digits are too few to overflow the type.
bool is_short_number(std::string_view text, const Type& type) {
  if (text.size() > (type.is(Kind::int32) ? 9 : 18)) return false;
  if (type.is(Kind::int32) || type.is(Kind::int64)) return is_whole_number(text);
  const std::string_view whole(text.begin(), std::ranges::find(text, '.'));
  return type.is(Kind::float64) && is_whole_number(whole) &&
         std::ranges::all_of(text.substr(std::min(whole.size() + 1, text.size())), is_digit);
}

bool has_form_of_date(std::string_view text) { return text.size() == 10 && text[4] == '-' && text[7] == '-'; }

Type type_of(const std::string& text, const FileOptions& options) {
  if (is_whole_number(text)) return whole_number_type(text);
  const bool may_be_date = !options.date_pattern.empty() || has_form_of_date(text);
  for (const Kind kind : {Kind::float64, Kind::date, Kind::timestamp, Kind::boolean}) {
    if ((kind != Kind::date || may_be_date) && value_of(text, kind, options)) return kind;
  }
  return Kind::string;
}

}  // namespace

std::size_t index_of(const std::vector<sql::Field>& columns, std::string_view name) {
  return std::ranges::find_if(columns, [&](const sql::Field& each) { return equals_ignoring_case(each.name, name); }) -
         columns.begin();
}

std::optional<Value> value_of(const std::string& text, const Type& type, const FileOptions& options) {
  if (type.is(Kind::string) || type.is(Kind::binary)) return Value::of_text(text);
  if (type.is_datetime()) return time_of(text, type, options);
  if (type.is_integral()) return is_whole_number(text) ? try_cast_text(text, type) : std::nullopt;
  if (type.is(Kind::boolean))
    return equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false") ? try_cast_text(text, type)
                                                                                     : std::nullopt;
  if (type.is(Kind::decimal)) {
    std::string digits = text;
    std::erase(digits, ',');
    return trim(text).size() == text.size() ? try_cast_text(digits, type) : std::nullopt;
  }
  // A cast takes these words in any case.
  const bool is_word = std::ranges::none_of(text, is_digit);
  if (is_word && text != "NaN" && text != "Inf" && text != "-Inf" && !text.ends_with("Infinity")) return std::nullopt;
  return type.is_floating() ? try_cast_text(text, type) : std::nullopt;
}

Type whole_number_type(const std::string& text) {
  if (try_cast_text(text, Kind::int32)) return Kind::int32;
  if (try_cast_text(text, Kind::int64)) return Kind::int64;
  const auto digits = static_cast<int>(std::min<std::size_t>(text.size() - text.find_first_not_of("+-0"), 1000));
  return digits <= sql::max_precision ? Type::decimal(digits, 0) : Type(Kind::float64);
}

Type wider(const Type& left, const Type& right) {
  return left == right ? left : common_type(left, right, sql::Strings::keep).value_or(Kind::string);
}

void widen_type(Type& so_far, const std::string& text, const FileOptions& options) try {
  const bool is_settled_by_a_fit = so_far.is(Kind::timestamp) || so_far.is(Kind::boolean) || so_far.is(Kind::float64) ||
                                   (so_far.is(Kind::date) && options.date_pattern.empty() && has_form_of_date(text));
  if (so_far.is(Kind::string) || is_short_number(text, so_far) ||
      (is_settled_by_a_fit && value_of(text, so_far, options)))
    return;
  so_far = wider(so_far, type_of(text, options));
} catch (const Error&) {
  if (!options.date_pattern.empty() || !options.timestamp_pattern.empty()) throw;
  so_far = Kind::string;  // A form of time that a cast refuses.
}

}  // namespace rowcall::warehouse
