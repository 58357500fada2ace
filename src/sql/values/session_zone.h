#pragma once

#include "base/time_zone.h"

namespace rowcall::sql {

// The zone of the statement that this thread is planning or computing. Nearly every cast may need it, so it is not
// passed by hand: an expression remembers the one that it was made in, and its kernel runs in that.
const TimeZone& session_zone();

// Sets `session_zone` for as long as it lives.
class ZoneScope {
 public:
  explicit ZoneScope(const TimeZone& zone);
  ZoneScope(const ZoneScope&) = delete;
  ZoneScope& operator=(const ZoneScope&) = delete;
  ~ZoneScope();

 private:
  const TimeZone* outer_;
};

}  // namespace rowcall::sql
