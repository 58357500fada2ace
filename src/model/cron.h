#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.h"
#include "base/time_zone.h"

// Quartz's cron expressions.
namespace rowcall::model {

// Throws Error.
const TimeZone& schedule_zone(std::string_view name);

// A schedule that fires in every hour follows the clocks through a change of offset. Any other fires once for a time
// that the clocks repeat, and at the jump for times that they skip.
class Cron {
 public:
  static constexpr int first_year = 1970;
  static constexpr int last_year = 2199;

  // Throws Error.
  Cron(std::string_view expression, const TimeZone& zone);

  std::optional<Millis> next_after(Millis instant) const;
  // The latest firing up to `instant`, given one that is no later than it.
  Millis latest_until(Millis instant, Millis known_firing) const;

 private:
  using Values = std::bitset<last_year - first_year + 1>;
  enum class DayRule { of_month, before_month_end, of_week, last_of_week, nth_of_week };

  void read_day_of_month(std::string_view text);
  void read_day_of_week(std::string_view text);
  bool fires_on(std::int64_t day) const;
  std::optional<std::int64_t> first_local_from(std::int64_t local) const;

  const TimeZone* zone_;
  // Each counts from its field's least value.
  Values seconds_, minutes_, hours_, days_, months_, years_;
  DayRule rule_ = DayRule::of_month;
  int count_ = 0;  // The number in L-3, 15W or 6#3.
  bool wants_weekday_ = false;
};

}  // namespace rowcall::model
