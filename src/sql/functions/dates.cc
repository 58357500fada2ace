#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/registry.h"
#include "sql/lexer.h"
#include "sql/limits.h"
#include "sql/values/date_pattern.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {
namespace {

constexpr std::string_view default_pattern = "yyyy-MM-dd HH:mm:ss";

// A unit of time is a number of months or of microseconds.
struct Unit {
  std::string_view names;
  std::int64_t months;
  std::int64_t micros;
};

constexpr std::array<Unit, 10> units{{
    {"YEAR YYYY YY", 12, 0},
    {"QUARTER", 3, 0},
    {"MONTH MM MON", 1, 0},
    {"WEEK", 0, 7 * micros_per_day},
    {"DAY DD DAYOFYEAR", 0, micros_per_day},
    {"HOUR", 0, micros_per_hour},
    {"MINUTE", 0, micros_per_minute},
    {"SECOND", 0, micros_per_second},
    {"MILLISECOND", 0, 1000},
    {"MICROSECOND", 0, 1},
}};

const Unit* find_unit(std::string_view name) {
  const auto* found =
      std::ranges::find_if(units, [&](const Unit& unit) { return Token{TokenKind::word, name}.is_one_of(unit.names); });
  return found == units.end() ? nullptr : found;
}

const Unit& unit_named(std::string_view name) {
  if (const Unit* unit = find_unit(name)) return *unit;
  throw Error("INVALID_PARAMETER_VALUE.DATETIME_UNIT", fmt::format("{} is not a unit such as DAY or MONTH.", name));
}

Value checked(std::optional<Int128> number, Kind width) {
  if (number && in_range(*number, width)) return Value::of_integer(*number);
  throw Error("DATETIME_OVERFLOW", "The date or timestamp is out of range.");
}

std::int64_t day_of(std::int64_t micros) { return floor_divide(micros, micros_per_day); }
std::int64_t time_of(std::int64_t micros) { return floor_mod(micros, micros_per_day); }
std::int64_t weekday(std::int64_t days) { return floor_mod(days + 3, 7); }  // Monday is 0.
std::int64_t day_of_year(std::int64_t days) { return days - to_days({to_civil(days).year, 1, 1}).value_or(days) + 1; }
std::int64_t month_number(const CivilDate& date) { return date.year * 12 + date.month - 1; }

template <std::int64_t (*Part)(std::int64_t)>
Value part(const Inputs& in) {
  return Value::of_integer(Part(in[0].int64()));
}

Value shifted(std::int64_t micros, const Unit& unit, std::int64_t count) {
  if (unit.months == 0) return checked(micros + Int128{count} * unit.micros, Kind::int64);
  const auto days = in_range(count, Kind::int32) ? add_months(day_of(micros), count * unit.months) : std::nullopt;
  return checked(days ? to_micros(*days, time_of(micros)) : std::nullopt, Kind::int64);
}

// Whole units only, as a calendar counts them.
Value units_between(const Inputs& in) {
  const Unit& unit = unit_named(in[0].text);
  if (unit.months == 0) return checked((in[2].integer - in[1].integer) / unit.micros, Kind::int64);
  std::int64_t end = day_of(in[2].int64());
  const std::int64_t start = day_of(in[1].int64());
  if (end > start && time_of(in[2].int64()) < time_of(in[1].int64())) --end;
  if (end < start && time_of(in[2].int64()) > time_of(in[1].int64())) ++end;
  const auto packed = [](const CivilDate& date) { return month_number(date) * 32 + date.day; };
  return Value::of_integer((packed(to_civil(end)) - packed(to_civil(start))) / 32 / unit.months);
}

Value months_between(const Inputs& in) {
  const CivilDate end = to_civil(day_of(in[0].int64()));
  const CivilDate start = to_civil(day_of(in[1].int64()));
  const auto months = static_cast<double>(month_number(end) - month_number(start));
  const auto is_last = [](const CivilDate& date) { return date.day == days_in_month(date.year, date.month); };
  if (end.day == start.day || (is_last(end) && is_last(start))) return Value::of_real(months);
  const std::int64_t seconds = (end.day - start.day) * 86'400 + time_of(in[0].int64()) / micros_per_second -
                               time_of(in[1].int64()) / micros_per_second;
  const double exact = months + static_cast<double>(seconds) / (31 * 86'400);
  return Value::of_real(in.size() > 2 && in[2].integer == 0 ? exact : std::floor(exact * 1e8 + 0.5) / 1e8);
}

std::optional<std::int64_t> first_day(std::int64_t days, const Unit& unit) {
  if (unit.months == 0) return days - weekday(days);
  const CivilDate date = to_civil(days);
  return to_days({date.year, date.month - (date.month - 1) % unit.months, 1});
}

bool is_above_day(const Unit& unit) { return unit.months > 0 || unit.micros > micros_per_day; }

Value truncate_timestamp(const Inputs& in) {
  const Unit* unit = find_unit(in[0].text);
  if (unit == nullptr || equals_ignoring_case(in[0].text, "dayofyear")) return {};
  if (!is_above_day(*unit)) return checked(in[1].integer - floor_mod(in[1].int64(), unit->micros), Kind::int64);
  return checked(to_micros(*first_day(day_of(in[1].int64()), *unit), 0), Kind::int64);
}

Value truncate_date(const Inputs& in) {
  const Unit* unit = find_unit(in[1].text);
  return unit != nullptr && is_above_day(*unit) ? checked(first_day(in[0].int64(), *unit), Kind::int32) : Value{};
}

Value last_day(const Inputs& in) {
  const CivilDate date = to_civil(in[0].int64());
  return checked(to_days({date.year, date.month, days_in_month(date.year, date.month)}), Kind::int32);
}

Value make_date(const Inputs& in) {
  if (const auto days = to_days({in[0].int64(), in[1].int64(), in[2].int64()})) return Value::of_integer(*days);
  throw Error("DATETIME_FIELD_OUT_OF_BOUNDS",
              fmt::format("There is no date {}-{}-{}.", in[0].int64(), in[1].int64(), in[2].int64()));
}

template <bool Tries>
Value read_with_pattern(const Inputs& in) {
  if (const auto micros = read_timestamp(in[0].text, in[1].text)) return Value::of_integer(*micros);
  if (Tries) return {};
  throw Error(
      "CANNOT_PARSE_TIMESTAMP",
      fmt::format("The text {} does not fit the pattern {}.", to_sql(in[0], Kind::string), to_sql(in[1], Kind::string)),
      {}, "Use try_to_timestamp to get NULL instead.");
}

// to_date, to_timestamp and their try_ forms.
TermPtr convert(Call& call) {
  const bool tries = call.name.starts_with("try_");
  const Kind kind = call.name.ends_with("date") ? Kind::date : Kind::timestamp;
  TermPtr value = call[0];
  if (value->type.is_nested()) throw call.wrong_type(0, "STRING, DATE or TIMESTAMP");
  if (!value->type.is_datetime() && (kind == Kind::date || call.size() > 1 || !value->type.is_numeric()))
    value = cast(value, Kind::string);
  if (call.size() > 1 && value->type.is(Kind::string)) {
    value = kernel_call(call.offset, Kind::timestamp, tries ? read_with_pattern<true> : read_with_pattern<false>,
                        {value, call[1]});
  }
  return tries ? try_cast(value, kind, call.offset) : cast(value, kind, call.offset);
}

TermPtr now(Call& call) {
  const TermPtr instant = literal(Kind::timestamp, Value::of_integer(call.moment->micros), call.offset);
  return call.name.ends_with("date") ? cast(instant, Kind::date) : instant;
}

// Unlike unix_seconds, it rounds towards 1970.
TermPtr unix_timestamp(Call& call) {
  const TermPtr pattern = call.size() > 1 ? call[1] : string_literal(std::string(default_pattern));
  const TermPtr instant = call.size() == 0 ? now(call) : call.other("to_timestamp", {call[0], pattern});
  return kernel_call(call.offset, Kind::int64,
                     [](const Inputs& in) { return Value::of_integer(in[0].integer / micros_per_second); }, {instant});
}

template <int Sign>
TermPtr add_days(Call& call) {
  if (!call.type(1).is(Kind::string) && (call.type(1).kind() > Kind::int32 || call.type(1).is(Kind::boolean)))
    throw call.wrong_type(1, "INT");
  call.arguments[1] = cast(call[1], Kind::int32);
  return call.run(Kind::date,
                  [](const Inputs& in) { return checked(in[0].integer + Sign * in[1].integer, Kind::int32); });
}

// A unit, a count and a timestamp, whose kind is kept.
TermPtr add_units(Call& call) {
  if (!call.type(2).is(Kind::timestamp_ntz)) {
    if (!casts_implicitly(call.type(2), Kind::timestamp)) throw call.wrong_type(2, "TIMESTAMP");
    call.arguments[2] = cast(call[2], Kind::timestamp);
  }
  return call.run(call.type(2),
                  [](const Inputs& in) { return shifted(in[2].int64(), unit_named(in[0].text), in[1].int64()); });
}

TermPtr add_interval(Call& call) {
  const Unit& unit = unit_named(call[0]->value.text);
  if (call.type(2).is(Kind::date) && (unit.months > 0 || unit.micros >= micros_per_day))
    return cast(add_units(call), Kind::date);
  if (!call.type(2).is(Kind::string)) return add_units(call);
  if (unit.months > 0)
    throw unsupported(call.offset, "adding months to a STRING", "Cast it to DATE or TIMESTAMP first.");
  return cast(add_units(call), Kind::string);
}

// A unit, a count, a start and a stop.
Value date_sequence(const Inputs& in) {
  const Unit& unit = unit_named(in[0].text);
  const std::int64_t step = in[1].int64();
  if (in[2].integer != in[3].integer && (step == 0 || (step > 0) != (in[3].integer > in[2].integer))) {
    throw Error("ILLEGAL_SEQUENCE_BOUNDARIES", "The step of sequence does not lead from its start to its stop.");
  }
  Value result = Value::of_items({in[2]});
  while (step != 0) {
    Value next = shifted(in[2].int64(), unit, step * std::ssize(result.items));
    if (step > 0 ? next.integer > in[3].integer : next.integer < in[3].integer) break;
    if (result.items.size() >= made_array_elements_limit)
      throw too_complex(0, "elements in a sequence", made_array_elements_limit);
    result.items.push_back(std::move(next));
  }
  return result;
}

TermPtr bind_date_sequence(Call& call) {
  const Type type = call.type(2);
  const Unit& unit = unit_named(call[0]->value.text);
  if (!type.is_datetime()) throw call.wrong_type(2, "DATE or TIMESTAMP");
  if (type.is(Kind::date) && unit.months == 0 && unit.micros < micros_per_day)
    throw unsupported(call.offset, "a sequence of dates with a step below a day");
  for (std::size_t i = 2; i < 4; ++i) call.arguments[i] = cast(call[i], Kind::timestamp);
  return cast(call.run(Type::array(Kind::timestamp), date_sequence), Type::array(type));
}

TermPtr extract(Call& call) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> fields{{
      {"YEAR Y YEARS YR YRS", "year"},
      {"QUARTER QTR", "quarter"},
      {"MONTH MON MONS MONTHS", "month"},
      {"WEEK W WEEKS", "weekofyear"},
      {"DAY D DAYS", "day"},
      {"DAYOFWEEK DOW", "dayofweek"},
      {"DOY", "dayofyear"},
      {"HOUR H HOURS HR HRS", "hour"},
      {"MINUTE M MIN MINS MINUTES", "minute"},
      {"SECOND S SEC SECONDS SECS", "#exact_second"},
  }};
  const Token field{TokenKind::word, call.constant(0).text};
  for (const auto& [names, function] : fields) {
    if (field.is_one_of(names)) return call.other(function, {call[1]});
  }
  throw unsupported(call.offset, fmt::format("the field '{}' in {}", field.text, call.name));
}

template <std::int64_t Micros>
Value count_since_epoch(const Inputs& in) {
  return Value::of_integer(floor_divide(in[0].int64(), Micros));
}

template <std::int64_t Micros>
Value from_epoch(const Inputs& in) {
  return checked(in[0].integer * Micros, Kind::int64);
}

}  // namespace

Functions date_functions() {
  using Number = std::int64_t;
  return {
      {.names = "current_date curdate current_timestamp now", .bind = now},
      {"current_timezone", "-> string", [](const Inputs&) { return Value::of_text("UTC"); }},
      {"year", "date -> int", part<+[](Number days) { return to_civil(days).year; }>},
      {"quarter", "date -> int", part<+[](Number days) { return (to_civil(days).month + 2) / 3; }>},
      {"month", "date -> int", part<+[](Number days) { return to_civil(days).month; }>},
      {"day dayofmonth", "date -> int", part<+[](Number days) { return to_civil(days).day; }>},
      {"dayofweek", "date -> int", part<+[](Number days) { return (weekday(days) + 1) % 7 + 1; }>},
      {"weekday", "date -> int", part<weekday>},
      {"dayofyear", "date -> int", part<day_of_year>},
      {"weekofyear", "date -> int", part<+[](Number days) { return (day_of_year(days - weekday(days) + 3) + 6) / 7; }>},
      {"hour", "timestamp -> int", part<+[](Number micros) { return time_of(micros) / micros_per_hour; }>},
      {"minute", "timestamp -> int", part<+[](Number micros) { return time_of(micros) / micros_per_minute % 60; }>},
      {"second", "timestamp -> int", part<+[](Number micros) { return time_of(micros) / micros_per_second % 60; }>},
      {"#exact_second", "timestamp -> decimal(8,6)",
       part<+[](Number micros) { return time_of(micros) % micros_per_minute; }>},
      {.names = "extract date_part datepart", .signature = "string any", .bind = extract},
      {.names = "date_add dateadd", .signature = "date any", .bind = add_days<1>},
      {.names = "date_sub", .signature = "date any", .bind = add_days<-1>},
      {"datediff date_diff", "date date -> int",
       [](const Inputs& in) { return checked(in[0].integer - in[1].integer, Kind::int32); }},
      {"add_months", "date int -> date",
       [](const Inputs& in) { return checked(add_months(in[0].int64(), in[1].int64()), Kind::int32); }},
      {.names = "months_between",
       .signature = "timestamp timestamp boolean? -> double",
       .kernel = months_between,
       .shown_defaults = "true"},
      {.names = "timestampadd", .signature = "string bigint any", .bind = add_units},
      {"timestampdiff", "string timestamp timestamp -> bigint", units_between},
      {.names = "#add_interval", .signature = "string bigint any", .bind = add_interval},
      {.names = "#date_sequence", .signature = "string int same same", .bind = bind_date_sequence},
      {"last_day", "date -> date", last_day},
      {"date_trunc", "string timestamp -> timestamp", truncate_timestamp},
      {"trunc", "date string -> date", truncate_date},
      {"make_date", "int int int -> date", make_date},
      {.names = "to_date to_timestamp try_to_date try_to_timestamp", .signature = "any string?", .bind = convert},
      {"date_format", "timestamp string -> string",
       [](const Inputs& in) { return Value::of_text(format_timestamp(in[0].int64(), in[1].text)); }},
      {.names = "unix_timestamp",
       .signature = "any? string?",
       .bind = unix_timestamp,
       .shown_defaults = default_pattern},
      {.names = "from_unixtime",
       .signature = "bigint string? -> string",
       .kernel =
           [](const Inputs& in) {
             return Value::of_text(format_timestamp(from_epoch<micros_per_second>(in).int64(),
                                                    in.size() > 1 ? in[1].text : default_pattern));
           },
       .shown_defaults = default_pattern},
      {"unix_date", "=date -> int", [](const Inputs& in) { return in[0]; }},
      {"date_from_unix_date", "int -> date", [](const Inputs& in) { return in[0]; }},
      {"unix_seconds", "=timestamp -> bigint", count_since_epoch<micros_per_second>},
      {"unix_millis", "=timestamp -> bigint", count_since_epoch<1000>},
      {"unix_micros", "=timestamp -> bigint", count_since_epoch<1>},
      {.names = "timestamp_seconds",
       .signature = "number",
       .bind = [](Call& call) { return cast(call[0], Kind::timestamp, call.offset); }},
      {"timestamp_millis", "whole -> timestamp", from_epoch<1000>},
      {"timestamp_micros", "whole -> timestamp", from_epoch<1>},
  };
}

}  // namespace rowcall::sql
