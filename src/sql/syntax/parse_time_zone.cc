#include <fmt/format.h>

#include "base/text.h"
#include "sql/syntax/parser.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {

// Nothing unless the statement sets or resets the time zone.
std::optional<SetTimeZone> Parser::set_time_zone() {
  SetTimeZone result{"UTC"};
  if (accept("RESET TIMEZONE") || accept("RESET SPARK . SQL . SESSION . TIMEZONE") || accept("SET TIME ZONE LOCAL"))
    return result;
  const bool is_setting = accept("SET TIMEZONE =") || accept("SET SPARK . SQL . SESSION . TIMEZONE =");
  if (!is_setting && !accept("SET TIME ZONE")) return std::nullopt;
  if (is_setting && peek().kind != TokenKind::string && !sees_parameter()) {
    for (result.name.clear(); peek().kind != TokenKind::end;) result.name += take().text;
    if (equals_ignoring_case(result.name, "LOCAL")) result.name = "UTC";
  } else if (sees("INTERVAL")) {
    const ExpressionPtr offset = interval();
    const std::int64_t seconds = std::abs(offset->value.int64() / micros_per_second);
    if (!offset->type.is(Kind::day_time) || offset->value.integer % micros_per_second != 0)
      fail("an offset in hours, minutes and seconds");
    result.name =
        fmt::format("{}{:02}:{:02}", offset->value.integer < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
    if (seconds % 60 != 0) result.name += fmt::format(":{:02}", seconds % 60);
    if (seconds == 0) result.name = "Z";
  } else {
    result.name = string();
  }
  return result;
}

}  // namespace rowcall::sql
