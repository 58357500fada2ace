#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace rowcall {

Error datetime_overflow();

// Turns instants into local times and back. Both are microseconds since 1970, as is an offset from UTC.
// Each name has one object, which lives as long as the process.
class TimeZone {
 public:
  // A region such as Europe/Paris, one of Java's abbreviations or an offset. Null for any other name.
  static const TimeZone* find(std::string_view name);
  // Throws Error instead.
  static const TimeZone& named(std::string_view name);
  static const TimeZone& utc();
  // The region that a name which is none may have meant.
  static std::optional<std::string> closest_to(std::string_view name);

  const std::string& name() const { return name_; }
  bool is_utc() const { return !region_ && offset_ == 0; }
  std::int64_t offset_at(std::int64_t instant) const;
  // When the offset next changes, or else the last instant of all.
  std::int64_t next_change(std::int64_t instant) const;

  // These throw Error if a TIMESTAMP cannot hold the result.
  std::int64_t to_local(std::int64_t instant) const;
  // A time that the clocks skipped moves forward by the gap. One that they repeated is the earlier of the two, unless
  // the later has the offset that `origin` has.
  std::int64_t to_instant(std::int64_t local, std::optional<std::int64_t> origin = {}) const;

 private:
  struct Region;

  std::string name_;
  std::int64_t offset_ = 0;
  std::shared_ptr<const Region> region_;
};

}  // namespace rowcall
