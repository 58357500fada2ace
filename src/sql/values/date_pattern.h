#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sql/values/session_zone.h"

// Java's patterns such as yyyy-MM-dd HH:mm, in English. Both throw Error for a pattern that is wrong or unsupported.
namespace rowcall::sql {

std::string format_timestamp(std::int64_t instant, std::string_view pattern, const TimeZone& zone);

struct WrittenTime {
  std::int64_t local;
  const TimeZone* zone;  // Null unless the text names one.

  std::int64_t instant(const TimeZone& otherwise) const {
    return (zone != nullptr ? *zone : otherwise).to_instant(local);
  }
};
std::optional<WrittenTime> read_timestamp(std::string_view text, std::string_view pattern);

}  // namespace rowcall::sql
