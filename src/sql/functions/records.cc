#include "sql/functions/records.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/values/cast.h"
#include "sql/values/date_pattern.h"
#include "sql/values/datetime.h"
#include "sql/values/decimal.h"

namespace rowcall::sql {

TermPtr record_options(const Call& call, std::size_t index, std::string_view known) {
  const Type type = Type::map(Kind::string, Kind::string);
  if (call.size() <= index) return literal(type, Value::of_items({}));
  if (call.type(index) != type && call.type(index) != Type::map({}, {}))
    throw Fault(call.offset, "INVALID_OPTIONS", fmt::format("The options of {} are a map of strings.", call.name));
  Value options = call.constant(index);
  for (Value& entry : options.items) {
    const Token key{TokenKind::word, entry.items[0].text};
    if (entry.items[1].is_null ||
        !(key.is_one_of(known) || key.is_one_of("DATEFORMAT TIMESTAMPFORMAT TIMESTAMPNTZFORMAT TIMEZONE")) ||
        (key.is("MODE") && !Token{TokenKind::word, entry.items[1].text}.is_one_of("PERMISSIVE FAILFAST"))) {
      throw unsupported(call.offset, fmt::format("the option {} = {} in {}", key.text,
                                                 to_sql(entry.items[1], Kind::string), call.name));
    }
    entry.items[0].text = to_lower(key.text);
  }
  return literal(type, make_map(std::move(options.items), Kind::string));
}

std::optional<std::string_view> Options::find(std::string_view key) const {
  for (const Value& entry : map_.items) {
    if (entry.items[0].text == key) return entry.items[1].text;
  }
  return std::nullopt;
}

bool Options::flag(std::string_view key, bool otherwise) const {
  const auto text = find(key);
  if (!text) return otherwise;
  if (equals_ignoring_case(*text, "true") || equals_ignoring_case(*text, "false")) return text->size() == 4;
  throw Error("INVALID_OPTIONS", fmt::format("The option {} is either true or false.", key));
}

const TimeZone& Options::zone() const {
  const auto name = find("timezone");
  return name ? TimeZone::named(*name) : session_zone();
}

std::optional<std::string_view> Options::pattern(const Type& type) const {
  return find(type.is(Kind::date) ? "dateformat" : type.is(Kind::timestamp) ? "timestampformat" : "timestampntzformat");
}

std::string Options::write_time(const Value& value, const Type& type) const {
  const std::string_view written = pattern(type).value_or(type.is(Kind::date)        ? "yyyy-MM-dd"
                                                          : type.is(Kind::timestamp) ? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
                                                                                     : "yyyy-MM-dd'T'HH:mm:ss.SSS");
  const auto micros = type.is(Kind::date) ? to_micros(value.int64(), 0) : value.int64();
  if (!micros) throw datetime_overflow();
  return format_timestamp(*micros, written, type.is(Kind::timestamp) ? zone() : TimeZone::utc());
}

std::optional<Value> Options::read_time(const std::string& text, const Type& type) const {
  if (const auto written = pattern(type)) {
    const auto time = read_timestamp(text, *written);
    if (!time || (type.is(Kind::timestamp_ntz) && time->zone != nullptr)) return std::nullopt;
    return Value::of_integer(type.is(Kind::date)        ? day_of(time->local)
                             : type.is(Kind::timestamp) ? time->instant(zone())
                                                        : time->local);
  }
  const std::string_view trimmed = trim(text);
  const bool has_zone = trimmed.find_first_not_of("0123456789:.", trimmed.find(':')) != std::string_view::npos;
  if (type.is(Kind::timestamp_ntz) && has_zone) return std::nullopt;
  const ZoneScope scope(zone());
  return try_cast_value(Value::of_text(text), Kind::string, type);
}

bool Options::holds_malformed_text(const Field& field) const {
  return field.type.is(Kind::string) && field.name == find("columnnameofcorruptrecord").value_or("_corrupt_record");
}

Value Options::malformed(Value partial, const Type& type, const Value& text) const {
  if (equals_ignoring_case(find("mode").value_or(""), "failfast")) {
    throw Error("MALFORMED_RECORD_IN_PARSING",
                fmt::format("The record {} does not fit its schema.", to_sql(text, Kind::string)));
  }
  if (!type.is(Kind::structure)) return partial;
  if (partial.is_null) partial = Value::of_items(std::vector<Value>(type.fields().size()));
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    if (holds_malformed_text(type.fields()[i])) partial.items[i] = text;
  }
  return partial;
}

std::optional<Value> read_decimal(std::string text, const Type& type) {
  std::erase(text, ',');
  const auto number = Digits::parse(text);
  const auto digits = number ? number->to_decimal(type) : std::nullopt;
  return digits ? std::optional(Value::of_integer(*digits)) : std::nullopt;
}

}  // namespace rowcall::sql
