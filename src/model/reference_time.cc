#include "model/reference_time.h"

#include <chrono>

#include <fmt/format.h>

#include "base/error.h"

namespace rowcall::model {

std::string format_time(Millis instant, const TimeShift& shift, std::string_view argument) {
  using namespace std::chrono;
  const sys_time<milliseconds> moment{milliseconds(instant + shift.span)};
  const hh_mm_ss clock(moment - floor<days>(moment));
  year_month_day date = year_month_day(floor<days>(moment)) + months(shift.months);
  if (!date.ok()) date = date.year() / date.month() / last;
  const int year = static_cast<int>(date.year());
  if (year < 1 || year > 9999) {
    throw Error("UNRESOLVED_REFERENCE", fmt::format("the shifted time is in the year {}, outside 1 to 9999", year));
  }
  const auto month = static_cast<unsigned>(date.month());
  const auto day = static_cast<unsigned>(date.day());
  const unsigned day_of_week = weekday(sys_days(date)).iso_encoding();

  if (argument == "year") return std::to_string(year);
  if (argument == "month") return std::to_string(month);
  if (argument == "day") return std::to_string(day);
  if (argument == "hour") return std::to_string(clock.hours().count());
  if (argument == "minute") return std::to_string(clock.minutes().count());
  if (argument == "second") return std::to_string(clock.seconds().count());
  if (argument == "iso_weekday") return std::to_string(day_of_week);
  if (argument == "is_weekday") return day_of_week <= 5 ? "true" : "false";
  if (argument == "timestamp_ms") {
    return std::to_string((sys_days(date) + clock.to_duration()).time_since_epoch().count());
  }
  std::string iso_date = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (argument == "iso_date") return iso_date;
  INVARIANT(argument == "iso_datetime");
  return fmt::format("{}T{:02}:{:02}:{:02}.{:03}", iso_date, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count(), clock.subseconds().count());
}

}  // namespace rowcall::model
