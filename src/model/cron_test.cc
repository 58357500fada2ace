#include "model/cron.h"

#include <chrono>
#include <random>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "model/reference_time.h"

namespace rowcall::model {
namespace {

namespace chrono = std::chrono;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Millis utc(const std::string& text) {
  chrono::sys_time<chrono::milliseconds> time;
  std::istringstream(text) >> chrono::parse("%FT%R", time);
  return time.time_since_epoch().count();
}

// To the minute, in UTC.
std::vector<std::string> firings(std::string_view expression, const std::string& after, std::size_t count,
                                 std::string_view zone = "UTC") {
  const Cron cron(expression, schedule_zone(zone));
  std::vector<std::string> times;
  for (auto time = cron.next_after(utc(after)); time && times.size() < count; time = cron.next_after(*time))
    times.push_back(format_time(*time, {}, "iso_datetime").substr(0, 16));
  return times;
}

TEST(Cron, ReadsListsRangesStepsAndNames) {
  EXPECT_THAT(firings("0 5/25 23-0 ? * fri,SAT", "2026-01-02T23:30", 4),
              ElementsAre("2026-01-02T23:55", "2026-01-03T00:05", "2026-01-03T00:30", "2026-01-03T00:55"));
  EXPECT_THAT(firings("0 0 0 ? NOV-JAN 1#1", "2026-02-01T00:00", 3),
              ElementsAre("2026-11-01T00:00", "2026-12-06T00:00", "2027-01-03T00:00"));
}

TEST(Cron, FindsTheEndOfAMonthAndTheNearestWeekday) {
  EXPECT_THAT(firings("0 0 0 L * ?", "2028-01-31T00:00", 2), ElementsAre("2028-02-29T00:00", "2028-03-31T00:00"));
  EXPECT_THAT(firings("0 0 0 L-3 * ?", "2026-02-01T00:00", 1), ElementsAre("2026-02-25T00:00"));
  EXPECT_THAT(firings("0 0 0 ? * 6L", "2026-01-01T00:00", 2), ElementsAre("2026-01-30T00:00", "2026-02-27T00:00"));
  // The first of August is a Saturday, and the last of May a Sunday. Neither may leave its month.
  EXPECT_THAT(firings("0 0 0 1W * ?", "2026-07-02T00:00", 1), ElementsAre("2026-08-03T00:00"));
  EXPECT_THAT(firings("0 0 0 LW * ?", "2026-05-01T00:00", 1), ElementsAre("2026-05-29T00:00"));
}

TEST(Cron, EndsWhenNoDateFits) {
  EXPECT_THAT(firings("0 0 0 30 2 ?", "2026-01-01T00:00", 1), IsEmpty());
  EXPECT_THAT(firings("0 0 * 30 2 ?", "2026-01-01T00:00", 1, "Europe/Paris"), IsEmpty());
  EXPECT_THAT(firings("0 0 0 1 1 ? 2027", "2026-01-01T00:00", 2), ElementsAre("2027-01-01T00:00"));
}

TEST(Cron, FindsAnHourlyFiringAcrossManyChangesOfTheClocks) {
  EXPECT_THAT(firings("0 0 * 31 12 ? 2199", "2026-01-01T00:00", 1, "America/New_York"),
              ElementsAre("2199-12-31T05:00"));
  EXPECT_THAT(firings("0 0 * 1 7 ? 2199", "2026-01-01T00:00", 1, "Pacific/Auckland"), ElementsAre("2199-06-30T12:00"));
  // Santiago's clocks go back from midnight into the day before.
  EXPECT_THAT(firings("0 30 * 4 4 ?", "2026-04-05T02:45", 2, "America/Santiago"),
              ElementsAre("2026-04-05T03:30", "2027-04-04T04:30"));
}

TEST(Cron, FiresOnceForATimeThatTheClocksSkipOrRepeat) {
  EXPECT_THAT(firings("0 30 2 * * ?", "2026-03-07T00:00", 3, "America/New_York"),
              ElementsAre("2026-03-07T07:30", "2026-03-08T07:00", "2026-03-09T06:30"));
  EXPECT_THAT(firings("0 30 1 * * ?", "2026-11-01T00:00", 2, "America/New_York"),
              ElementsAre("2026-11-01T05:30", "2026-11-02T06:30"));
  EXPECT_THAT(firings("0 30 * * * ?", "2026-11-01T05:00", 3, "America/New_York"),
              ElementsAre("2026-11-01T05:30", "2026-11-01T06:30", "2026-11-01T07:30"));
}

TEST(Cron, ReadsOffsetsAsJavaDoes) {
  EXPECT_THAT(firings("0 0 9 * * ?", "2026-01-01T00:00", 1, "GMT+2"), ElementsAre("2026-01-01T07:00"));
  EXPECT_THAT(firings("0 0 9 * * ?", "2026-01-01T00:00", 1, "-05:30"), ElementsAre("2026-01-01T14:30"));
}

TEST(Cron, SaysWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {{"30 6 * * *", "6 or 7 fields"},
                                                       {"0 30 6 * * *", "must be '?'"},
                                                       {"0 60 6 * * ?", "minute must be from 0 to 59"},
                                                       {"0 0 0 ? * 0", "from SUN to SAT"},
                                                       {"0 0 0 1,L * ?", "cannot be in a list"},
                                                       {"0 0 0 ? * 2#6", "number after #"}};
  for (const auto& [expression, message] : cases)
    EXPECT_THAT([&] { Cron(expression, TimeZone::utc()); }, ThrowsMessage<Error>(HasSubstr(message))) << expression;
  EXPECT_THAT([] { schedule_zone("Asia/Tokio"); }, ThrowsMessage<Error>(HasSubstr("no time zone 'Asia/Tokio'")));
}

// The rule of the manual, applied to each minute as a wall clock shows it.
std::vector<Millis> watched_firings(const chrono::time_zone& zone, chrono::sys_seconds from, chrono::sys_seconds to,
                                    const std::set<int>& minutes, const std::set<int>& hours) {
  const auto fits = [&](chrono::local_seconds shown) {
    const chrono::hh_mm_ss time(shown - chrono::floor<chrono::days>(shown));
    return hours.contains(static_cast<int>(time.hours().count())) &&
           minutes.contains(static_cast<int>(time.minutes().count()));
  };
  std::vector<Millis> times;
  chrono::local_seconds latest = zone.to_local(from);
  for (auto now = from + chrono::minutes(1); now <= to; now += chrono::minutes(1)) {
    const chrono::local_seconds shown = zone.to_local(now);
    bool fires = hours.size() == 24 && fits(shown);
    while (hours.size() < 24 && latest < shown) fires |= fits(latest += chrono::minutes(1));
    if (fires) times.push_back(1000 * now.time_since_epoch().count());
  }
  return times;
}

TEST(Cron, AgreesWithAWallClockAroundEachChange) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto some_of = [&](unsigned size, unsigned count) {
    std::set<int> values;
    while (values.size() < count) values.insert(static_cast<int>(random() % size));
    return values;
  };
  for (const char* name : {"America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago"}) {
    const chrono::time_zone& zone = *chrono::locate_zone(name);
    chrono::sys_seconds change = chrono::sys_days(chrono::year(2010) / 1 / 1);
    for (int round = 0; round < 12; ++round) {
      change = zone.get_info(change).end;
      const std::set<int> minutes = some_of(60, 1 + random() % 3);
      const std::set<int> hours = round % 3 == 0 ? some_of(24, 24) : some_of(24, 12);
      const std::string expression = fmt::format("0 {} {} * * ?", fmt::join(minutes, ","), fmt::join(hours, ","));
      const Cron cron(expression, schedule_zone(name));
      const chrono::sys_seconds from = change - chrono::hours(6);
      const std::vector<Millis> expected = watched_firings(zone, from, change + chrono::hours(24), minutes, hours);
      Millis time = 1000 * from.time_since_epoch().count();
      for (const Millis next : expected) {
        ASSERT_EQ(cron.next_after(time), next) << expression << " in " << name;
        ASSERT_EQ(cron.latest_until(next + 59'999, expected.front()), next) << expression << " in " << name;
        time = next;
      }
    }
  }
}

}  // namespace
}  // namespace rowcall::model
