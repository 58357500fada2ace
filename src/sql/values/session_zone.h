#pragma once

#include <utility>

#include "base/time_zone.h"

namespace rowcall::sql {

// Sets `session_zone` for as long as it lives.
class ZoneScope {
 public:
  explicit ZoneScope(const TimeZone& zone) : outer_(std::exchange(current, &zone)) {}
  ZoneScope(const ZoneScope&) = delete;
  ZoneScope& operator=(const ZoneScope&) = delete;
  ~ZoneScope() { current = outer_; }

 private:
  friend const TimeZone& session_zone();

  static inline thread_local const TimeZone* current = nullptr;
  const TimeZone* outer_;
};

// The zone of the statement that this thread is planning or computing. Nearly every cast may need it, so it is not
// passed by hand: an expression remembers the one that it was made in, and its kernel runs in that.
inline const TimeZone& session_zone() { return ZoneScope::current != nullptr ? *ZoneScope::current : TimeZone::utc(); }

}  // namespace rowcall::sql
