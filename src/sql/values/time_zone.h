#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace rowcall::sql {

// Turns instants into local times and back. Both are microseconds since 1970, as is an offset from UTC.
// Each name has one object, which lives as long as the process.
class TimeZone {
 public:
  // A region such as Europe/Paris, one of Java's abbreviations or an offset. Null for any other name.
  static const TimeZone* find(std::string_view name);
  // Throws Error instead.
  static const TimeZone& named(std::string_view name);
  static const TimeZone& utc();

  const std::string& name() const { return name_; }
  bool is_utc() const { return !region_ && offset_ == 0; }
  std::int64_t offset_at(std::int64_t instant) const;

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

// The zone of the statement that this thread is planning or computing. Nearly every cast may need it, so it is not
// passed by hand: a term remembers the one that it was made in, and its kernel runs in that.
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
