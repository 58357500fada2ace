// Time travel, and the statements that act on a table's history.
#include <fmt/format.h>

#include "base/text.h"
#include "sql/syntax/statement_parser.h"
#include "sql/values/cast.h"

namespace rowcall::sql {

AsOf Parser::as_of() {
  if (accept("@")) {
    const Offset offset = here();
    const std::string_view text = peek().text;
    const auto version = text.starts_with('v') || text.starts_with('V') ? parse_integer(text.substr(1)) : std::nullopt;
    if (!version && (text.size() != 17 || !parse_integer(text)))
      fail("v and a version, or a time as yyyyMMddHHmmssSSS");
    take();
    if (version) return {make_literal(offset, Kind::int64, Value::of_integer(*version))};
    return {
        make_string(offset, fmt::format("{}-{}-{} {}:{}:{}.{}", text.substr(0, 4), text.substr(4, 2), text.substr(6, 2),
                                        text.substr(8, 2), text.substr(10, 2), text.substr(12, 2), text.substr(14))),
        true};
  }
  if (sees("FOR") && peek(2).is("AS") && peek(3).is("OF")) take();
  if (accept("VERSION AS OF") || accept("SYSTEM_VERSION AS OF")) return {binary()};
  if (accept("TIMESTAMP AS OF") || accept("SYSTEM_TIME AS OF")) return {binary(), true};
  return {};
}

// A table may be named `history`.
bool Parser::sees_history(std::size_t ahead) const {
  return peek(ahead).is_one_of("DESCRIBE DESC") && peek(ahead + 1).is("HISTORY") &&
         (sees_name(ahead + 2) || peek(ahead + 2).kind == TokenKind::string);
}

Query Parser::history() {
  const Offset offset = here();
  next_ += 2;
  From::Table table{.name = name_or_path(), .is_history = true};
  if (sees("LIMIT") && (peek(2).kind == TokenKind::end || peek(2).is(")")))
    table.versions_wanted = std::max<std::int64_t>(parse_integer(peek(1).text).value_or(INT64_MAX), 0);
  Query result = select_all(share(From{std::move(table), offset}));
  result.order_by = {{make_literal(offset, Kind::int32, Value::of_integer(1)), true}};
  return result;
}

Restore StatementParser::restore() {
  accept("TABLE");
  Restore result{name_or_path()};
  accept("TO");
  result.as_of = as_of();
  if (!result.as_of.value) fail("VERSION AS OF or TIMESTAMP AS OF");
  return result;
}

Undrop StatementParser::undrop() {
  refuse_lacking(Lacking::object, "UNDROP");
  expect("TABLE");
  return accept("WITH ID") ? Undrop{.id = string()} : Undrop{name()};
}

Vacuum StatementParser::vacuum() {
  Vacuum result{name_or_path()};
  while (peek().is_one_of("FULL LITE RETAIN") || sees("DRY RUN")) {
    result.is_dry_run |= accept("DRY RUN");
    if (accept("FULL") || accept("LITE") || !accept("RETAIN")) continue;
    const ExpressionPtr hours = literal();
    if (!hours || !hours->type.is_numeric() || hours->value.is_null) fail("a number of hours");
    result.hours = cast_value(hours->value, hours->type, Kind::float64).real;
    if (!(*result.hours >= 0))
      throw Fault(hours->offset, "DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE", "VACUUM cannot retain fewer than 0 hours.");
    expect("HOURS");
  }
  refuse_lacking(Lacking::clause, "VACUUM ...");
  return result;
}

// UNDO RUN 7 TASK 'load' ITERATION 3, RUN 8 DRY RUN
Undo StatementParser::undo() {
  const auto number = [&] {
    const ExpressionPtr given = literal();
    if (!given || !given->type.is_integral()) fail("a whole number");
    return given->value.int64();
  };
  Undo result{list([&] {
    expect("RUN");
    RunPart part{number()};
    if (accept("TASK")) part.task_key = string();
    if (accept("ITERATION")) part.iteration = number();
    return part;
  })};
  result.is_dry_run = accept("DRY RUN");
  return result;
}

}  // namespace rowcall::sql
