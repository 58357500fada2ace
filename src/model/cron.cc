#include "model/cron.h"

#include <algorithm>
#include <chrono>
#include <sstream>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace rowcall::model {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t hour_seconds = 3600;
constexpr std::int64_t day_seconds = 24 * hour_seconds;

struct Field {
  std::string_view title;
  int least;
  int most;
  std::string_view names;  // Three letters and a space each.
};

constexpr Field second_field{"second", 0, 59};
constexpr Field minute_field{"minute", 0, 59};
constexpr Field hour_field{"hour", 0, 23};
constexpr Field day_field{"day of the month", 1, 31};
constexpr Field month_field{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC "};
constexpr Field weekday_field{"day of the week", 1, 7, "SUN MON TUE WED THU FRI SAT "};
constexpr Field year_field{"year", Cron::first_year, Cron::last_year};

Error invalid_cron(std::string message, std::string hint = {}) {
  return {"INVALID_CRON", std::move(message), {}, std::move(hint)};
}

int read_value(std::string_view text, const Field& field) {
  const std::size_t name = text.size() == 3 ? field.names.find(std::string(text) + " ") : std::string_view::npos;
  if (name != std::string_view::npos) return static_cast<int>(name / 4) + 1;
  const auto number = parse_integer(text);
  if (number && *number >= field.least && *number <= field.most) return static_cast<int>(*number);
  throw invalid_cron(fmt::format("the {} must be from {} to {}{}, not '{}'", field.title, field.least, field.most,
                                 field.names.empty() ? ""
                                                     : fmt::format(" or from {} to {}", field.names.substr(0, 3),
                                                                   field.names.substr(field.names.size() - 4, 3)),
                                 first_characters(text, 40)));
}

template <class Values>
void read_values(std::string_view text, const Field& field, Values& values) {
  const int size = field.most - field.least + 1;
  for (const std::string& term : split(text, ',')) {
    const std::size_t slash = term.find('/');
    const bool has_step = slash != std::string::npos;
    const int step = has_step ? read_value(term.substr(slash + 1), {"step", 0, field.most}) : 1;
    const std::string range = term.substr(0, slash);
    int first = field.least;
    int last = field.most;
    if (range != "*" && !(range.empty() && has_step)) {
      const std::size_t dash = range.find('-');
      first = read_value(range.substr(0, dash), field);
      last = dash != std::string::npos ? read_value(range.substr(dash + 1), field) : has_step ? last : first;
    }
    if (last < first && &field == &year_field) throw invalid_cron("the range of years ends before it starts");
    if (last < first) last += size;
    // Quartz takes a step of 0 for none.
    if (step == 0 && range != "*" && range.find('-') == std::string::npos) last = first;
    for (int value = first; value <= last; value += std::max(step, 1)) values.set((value - field.least) % size);
  }
}

// Seconds since 1970, for which the zone's clocks keep one offset from UTC.
struct Period {
  std::int64_t offset;
  std::int64_t end;
};

Period period_at(const TimeZone& zone, std::int64_t instant) {
  constexpr std::int64_t micros = 1'000'000;
  return {zone.offset_at(instant * micros) / micros, zone.next_change(instant * micros) / micros};
}

// When the clocks first show this time or, if they jump over it, a later one.
std::int64_t first_showing(const TimeZone& zone, std::int64_t local) {
  for (std::int64_t start = local - day_seconds;;) {
    const Period period = period_at(zone, start);
    if (local - period.offset < period.end) return std::max(start, local - period.offset);
    start = period.end;
  }
}

}  // namespace

const TimeZone& schedule_zone(std::string_view name) {
  if (const TimeZone* zone = TimeZone::find(name)) return *zone;
  const auto likely = TimeZone::closest_to(name);
  throw Error("UNKNOWN_TIME_ZONE", fmt::format("there is no time zone '{}'", first_characters(name, 60)), {},
              likely ? fmt::format("did you mean '{}'?", *likely) : "name one such as UTC or America/New_York");
}

Cron::Cron(std::string_view expression, const TimeZone& zone) : zone_(&zone) {
  std::vector<std::string> fields;
  std::istringstream words(to_upper(expression));
  for (std::string word; words >> word;) fields.push_back(word);
  if (fields.size() < 6 || fields.size() > 7) {
    throw invalid_cron(fmt::format("a Quartz expression has 6 or 7 fields, and this has {}", fields.size()),
                       expression.find("\u00a0") != std::string_view::npos
                           ? "one of its spaces is a no-break one; type an ordinary one"
                           : "they are second, minute, hour, day of the month, month, day of the week and year, so "
                             "\"0 30 6 * * ?\" is 06:30 every day");
  }
  if ((fields[3] == "?") == (fields[5] == "?")) {
    throw invalid_cron("exactly one of the day of the month and the day of the week must be '?'",
                       R"("0 30 6 * * ?" is every day, and "0 30 6 ? * MON" every Monday)");
  }
  read_values(fields[0], second_field, seconds_);
  read_values(fields[1], minute_field, minutes_);
  read_values(fields[2], hour_field, hours_);
  fields[5] == "?" ? read_day_of_month(fields[3]) : read_day_of_week(fields[5]);
  read_values(fields[4], month_field, months_);
  read_values(fields.size() == 7 ? fields[6] : "*", year_field, years_);
}

void Cron::read_day_of_month(std::string_view text) {
  if (text.find_first_of("LW") == std::string_view::npos) return read_values(text, day_field, days_);
  if (text.find(',') != std::string_view::npos) throw invalid_cron("L and W cannot be in a list of days");
  wants_weekday_ = text.ends_with('W');
  text.remove_suffix(wants_weekday_ ? 1 : 0);
  if (text == "L" || text.starts_with("L-")) {
    rule_ = DayRule::before_month_end;
    count_ = text == "L" ? 0 : read_value(text.substr(2), {"number after L-", 0, 30});
  } else {
    count_ = read_value(text, day_field);
  }
}

void Cron::read_day_of_week(std::string_view text) {
  rule_ = DayRule::of_week;
  if (text.find_first_of("L#") == std::string_view::npos) return read_values(text, weekday_field, days_);
  if (text.find(',') != std::string_view::npos) throw invalid_cron("L and # cannot be in a list of days");
  if (text == "L") {
    text = "SAT";
  } else if (const std::size_t hash = text.find('#'); hash != std::string_view::npos) {
    rule_ = DayRule::nth_of_week;
    count_ = read_value(text.substr(hash + 1), {"number after #", 1, 5});
    text = text.substr(0, hash);
  } else if (text.ends_with('L')) {
    rule_ = DayRule::last_of_week;
    text.remove_suffix(1);
  }
  days_.set(read_value(text, weekday_field) - 1);
}

bool Cron::fires_on(std::int64_t day) const {
  const chrono::sys_days today{chrono::days(day)};
  const chrono::year_month_day date(today);
  const int year = static_cast<int>(date.year());
  if (year < first_year || !years_[year - first_year] || !months_[static_cast<unsigned>(date.month()) - 1])
    return false;
  const int number = static_cast<int>(static_cast<unsigned>(date.day()));
  const int length = static_cast<int>(static_cast<unsigned>((date.year() / date.month() / chrono::last).day()));
  const bool is_its_weekday = days_[chrono::weekday(today).c_encoding()];
  if (rule_ == DayRule::of_week) return is_its_weekday;
  if (rule_ == DayRule::last_of_week) return is_its_weekday && number + 7 > length;
  if (rule_ == DayRule::nth_of_week) return is_its_weekday && (number + 6) / 7 == count_;
  if (rule_ == DayRule::of_month && !wants_weekday_) return days_[number - 1];

  int wanted = rule_ == DayRule::of_month ? count_ : length - count_;
  if (wanted < 1 || wanted > length) return false;
  const chrono::weekday falls_on(today + chrono::days(wanted - number));
  if (wants_weekday_ && falls_on == chrono::Saturday) wanted += wanted == 1 ? 2 : -1;
  if (wants_weekday_ && falls_on == chrono::Sunday) wanted += wanted == length ? -2 : 1;
  return number == wanted;
}

std::optional<std::int64_t> Cron::first_local_from(std::int64_t local) const {
  constexpr std::int64_t end_day = chrono::sys_days(chrono::year(last_year + 1) / 1 / 1).time_since_epoch().count();
  local = std::max<std::int64_t>(local, 0);
  for (std::int64_t day = local / day_seconds, time = local % day_seconds; day < end_day; ++day, time = 0) {
    if (!fires_on(day)) continue;
    while (time < day_seconds) {
      const std::int64_t unit = !hours_[time / hour_seconds] ? hour_seconds : !minutes_[time / 60 % 60] ? 60 : 1;
      if (unit == 1 && seconds_[time % 60]) return day * day_seconds + time;
      time += unit - time % unit;
    }
  }
  return std::nullopt;
}

std::optional<Millis> Cron::next_after(Millis instant) const {
  const std::int64_t after = instant / 1000;
  if (hours_.count() == 24) {
    for (std::int64_t start = after + 1;;) {
      const Period period = period_at(*zone_, start);
      const auto local = first_local_from(start + period.offset);
      if (local && *local - period.offset < period.end) return 1000 * (*local - period.offset);
      if (!local && period.end - hour_seconds > start) return std::nullopt;
      // No later period shows a time before `start` again, so those before the firing's day need no search.
      const bool can_leap = local && period.end - day_seconds > start;
      start = can_leap ? std::max(period.end, *local - day_seconds) : period.end;
    }
  }
  for (auto local = first_local_from(after + period_at(*zone_, after).offset + 1); local;
       local = first_local_from(*local + 1)) {
    if (const std::int64_t firing = first_showing(*zone_, *local); firing > after) return 1000 * firing;
  }
  return std::nullopt;
}

// By halving, since a server may have missed millions.
Millis Cron::latest_until(Millis instant, Millis known_firing) const {
  for (Millis bound = instant; known_firing < bound;) {
    const Millis middle = known_firing + (bound - known_firing) / 2;
    if (const auto next = next_after(middle); next && *next <= instant) {
      known_firing = *next;
    } else {
      bound = middle;
    }
  }
  return known_firing;
}

}  // namespace rowcall::model
