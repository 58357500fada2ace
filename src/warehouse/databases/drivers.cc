#include "warehouse/databases/drivers.h"

#include <fmt/format.h>

#include "sql/values/cast.h"
#include "sql/values/datetime.h"
#include "sql/values/decimal.h"
#include "sql/values/session_zone.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;

// On one line, with no byte that is not UTF-8.
std::string tidied(std::string_view message) {
  std::string text;
  for (const std::string& line : split(message.substr(0, valid_utf8_length(message)), '\n')) {
    if (!trim(line).empty()) text.append(text.empty() ? "" : " ").append(trim(line));
  }
  return std::string(first_characters(text, 2000));
}

std::optional<Value> parsed(std::string_view text, const sql::Type& type) {
  if (type.is(Kind::binary)) return Value::of_text(std::string(text));
  if (type.is(Kind::string))
    return valid_utf8_length(text) == text.size() ? std::optional(Value::of_text(std::string(text))) : std::nullopt;
  const sql::ZoneScope zone(TimeZone::utc());  // The JVM's, on Databricks.
  if (auto value = try_cast_text(text, type)) return value;
  const std::optional<sql::Digits> number = sql::Digits::parse(text);
  if (!number || (!type.is_integral() && !type.is(Kind::boolean))) return std::nullopt;
  if (type.is(Kind::boolean)) return Value::of_boolean(!number->digits.empty());
  return text.find_first_of("eE") == std::string_view::npos ? try_cast_text(text.substr(0, text.find('.')), type)
                                                            : std::nullopt;
}

}  // namespace

Error database_error(std::string_view message) { return {"FAILED_JDBC.UNCLASSIFIED", tidied(message)}; }

Error connection_error(std::string_view message) { return {"FAILED_JDBC.CONNECTION", tidied(message)}; }

Error unfit_value(const RemoteColumn& column, std::string_view shown) {
  return {column.type.is_numeric() ? "NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION" : "CAST_INVALID_INPUT",
          fmt::format("the column `{}` holds {}, which does not fit {}", column.name, shown, to_string(column.type)),
          {},
          "Cast it in the query, or give it another type with the option customSchema."};
}

RemoteColumn decimal_column(std::string name, int precision, int scale) {
  if (scale < 0) precision -= std::exchange(scale, 0);
  precision = std::max({precision, scale, 1});
  const int lost = std::max(precision - sql::max_precision, 0);
  return {std::move(name), sql::Type::decimal(precision - lost, std::max(scale - lost, 0)), RemoteColumn::Tests::all,
          lost > 0 ? 1 : 0};
}

Value parse_value(std::string_view text, const RemoteColumn& column) {
  if (auto value = parsed(text, column.type)) return *std::move(value);
  if (valid_utf8_length(text) < text.size()) throw unfit_value(column, "bytes that are not UTF-8");
  throw unfit_value(column, fmt::format("'{}'", printable(first_characters(text, 60))));
}

}  // namespace rowcall::warehouse
