#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"

// The calendar behind {{job.start_time.iso_date}} and {{(job.start_time - 1.day).iso_date}}. All of it is UTC.
namespace rowcall::model {

inline constexpr std::array<std::string_view, 11> time_arguments = {
    "iso_date", "iso_datetime", "year",         "month",       "day",       "hour",
    "minute",   "second",       "timestamp_ms", "iso_weekday", "is_weekday"};

struct TimeShift {
  std::int64_t months = 0;
  Millis span = 0;
};

// `argument` is one of time_arguments. A shift by months stops at the end of a shorter month. Throws Error for a
// result outside the years 1 to 9999.
std::string format_time(Millis instant, const TimeShift& shift, std::string_view argument);

}  // namespace rowcall::model
