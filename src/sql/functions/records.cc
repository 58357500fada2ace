#include "sql/functions/records.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/values/cast.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {

BoundPtr record_options(const Call& call, std::size_t index, std::string_view known) {
  const Type type = Type::map(Kind::string, Kind::string);
  if (call.size() <= index) return literal(type, Value::of_items({}));
  if (call.type(index) != type && call.type(index) != Type::map({}, {}))
    throw Fault(call.offset, "INVALID_OPTIONS", fmt::format("The options of {} are a map of strings.", call.name));
  Value options = call.constant(index);
  for (Value& entry : options.items) {
    const Token key{TokenKind::word, entry.items[0].text};
    if (key.is("MODE") && key.is_one_of(known) && equals_ignoring_case(entry.items[1].text, "DROPMALFORMED")) {
      throw Fault(call.offset, "PARSE_MODE_UNSUPPORTED",
                  fmt::format("{} cannot drop a row, so its mode is PERMISSIVE or FAILFAST.", call.name));
    }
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

Options::Options(const Value& map) : map_(map) {
  times.date = find("dateformat").value_or("");
  times.timestamp = find("timestampformat").value_or("");
  times.timestamp_ntz = find("timestampntzformat").value_or("");
  if (const auto name = find("timezone")) times.zone = &TimeZone::named(*name);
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

std::string Options::write_time(const Value& value, const Type& type) const {
  const std::string_view usual = type.is(Kind::date)        ? "yyyy-MM-dd"
                                 : type.is(Kind::timestamp) ? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
                                                            : "yyyy-MM-dd'T'HH:mm:ss.SSS";
  const auto micros = type.is(Kind::date) ? to_micros(value.int64(), 0) : value.int64();
  if (!micros) throw datetime_overflow();
  return format_timestamp(*micros, times.pattern(type).empty() ? usual : times.pattern(type),
                          type.is(Kind::timestamp) ? *times.zone : TimeZone::utc());
}

bool Options::holds_malformed_text(const Field& field) const {
  return is_corrupt_record_column(field, find("columnnameofcorruptrecord").value_or(usual_corrupt_record_column));
}

Type Options::without_malformed_text(const Type& type) const {
  if (!type.is(Kind::structure)) return type;
  std::vector<Field> fields = type.fields();
  std::erase_if(fields, [&](const Field& field) { return holds_malformed_text(field); });
  return Type::nested(Kind::structure, std::move(fields));
}

Value Options::record(Value read, bool is_malformed, const Type& type, const Value& text) const {
  if (is_malformed && equals_ignoring_case(find("mode").value_or(""), "failfast")) {
    throw Error("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                fmt::format("The record {} does not fit its schema.", to_sql(text, Kind::string)));
  }
  if (!type.is(Kind::structure)) return read;
  Value result = Value::of_items(std::vector<Value>(type.fields().size()));
  for (std::size_t i = 0, used = 0; i < type.fields().size(); ++i) {
    if (holds_malformed_text(type.fields()[i])) {
      if (is_malformed) result.items[i] = text;
    } else if (used < read.items.size()) {
      result.items[i] = std::move(read.items[used++]);
    }
  }
  return result;
}

bool is_corrupt_record_column(const Field& field, std::string_view name) {
  if (field.name != name || field.type.is(Kind::string)) return field.name == name;
  throw Error(
      "INVALID_CORRUPT_RECORD_TYPE",
      fmt::format("The column `{}` for corrupt records must be a STRING, not {}.", name, to_string(field.type)));
}

}  // namespace rowcall::sql
