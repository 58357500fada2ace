#include "service/scheduling/scheduler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "service/notifications/notifier.h"
#include "service/service.h"
#include "service/triggers/firing.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Millis minute = 60'000;
constexpr Millis hour = 60 * minute;
constexpr Millis midnight = 20'000 * (24 * hour);
constexpr model::JobId job_id = 7;
constexpr std::string_view hourly = R"("schedule": {"quartz_cron_expression": "0 0 * * * ?", "timezone_id": "UTC"})";

class Triggers : public ::testing::Test {
 protected:
  Triggers() { restart(); }

  OwnedHome& owner() { return service->runs(); }

  void restart() {
    scheduler.reset();
    service.emplace(Home(scratch.path()));
    scheduler.emplace(service->runs(), service->jobs(), service->warehouses(), caller);
  }

  void save(std::string_view members, Millis now) {
    const std::string settings = fmt::format(
        R"({{"name": "job", {}, "tasks": [{{"task_key": "t",
            "condition_task": {{"op": "EQUAL_TO", "left": "1", "right": "1"}}}}]}})",
        members);
    service->jobs().edit().save(
        {}, {{.id = job_id, .name = "job", .kind = store::JobKind::settings, .settings = settings}}, {}, now);
  }

  // The time of each run's trigger after midnight, oldest first, once the tick's run has ended.
  std::vector<Millis> fired_by(Millis now) {
    scheduler->tick(midnight + now);
    std::vector<store::RunRecord> runs;
    owner().peek([&](store::Store& store) { runs = store.runs({}); });
    std::vector<Millis> times;
    for (const store::RunRecord& run : runs) {
      service->runs().wait(run.id, hour);
      times.insert(times.begin(), run.request.trigger.time - midnight);
    }
    return times;
  }

  std::vector<store::NotificationRecord> waiting() {
    std::vector<store::NotificationRecord> notifications;
    owner().peek([&](store::Store& store) { notifications = store.next_notifications(); });
    return notifications;
  }

  ScratchFolder scratch;
  Runs::Caller caller = std::make_shared<tasks::Caller>(scratch.path(), TextMap{});
  std::optional<Service> service;
  std::optional<Scheduler> scheduler;
};

TEST_F(Triggers, AScheduleFiresOnceEachTimeAndOnceForAllThatItMissed) {
  save(hourly, midnight);
  EXPECT_THAT(fired_by(hour - 1), IsEmpty());
  EXPECT_THAT(fired_by(hour), ElementsAre(hour));
  restart();
  EXPECT_THAT(fired_by(hour + 1), ElementsAre(hour));
  EXPECT_THAT(fired_by(9 * hour + minute), ElementsAre(hour, 9 * hour));
  EXPECT_THAT(fired_by(5 * hour), ElementsAre(hour, 9 * hour)) << "the clock was set back";
}

TEST_F(Triggers, APeriodKeepsItsPhaseThroughEditsAndBeginsAgainAfterAPause) {
  const auto periodic = [](std::string_view status) {
    return fmt::format(R"("trigger": {{"pause_status": "{}", "periodic": {{"interval": 2, "unit": "HOURS"}}}})",
                       status);
  };
  save(periodic("UNPAUSED"), midnight);
  save(periodic("UNPAUSED") + R"(, "description": "edited")", midnight + hour);
  EXPECT_THAT(fired_by(2 * hour + minute), ElementsAre(2 * hour));
  save(periodic("PAUSED"), midnight + 3 * hour);
  EXPECT_THAT(fired_by(7 * hour), ElementsAre(2 * hour));
  save(periodic("UNPAUSED"), midnight + 7 * hour);
  EXPECT_THAT(fired_by(8 * hour), ElementsAre(2 * hour));
  EXPECT_THAT(fired_by(9 * hour), ElementsAre(2 * hour, 9 * hour));
}

// A firing is stored, then gets its run, and is then cleared. SQLite refuses each later step in turn.
TEST_F(Triggers, AFiringHasOneRunWhereverItIsInterrupted) {
  save(hourly, midnight);
  std::vector<Millis> expected;
  for (const std::string_view step : {"UPDATE ON triggers", "INSERT ON runs", "DELETE ON idempotency_tokens"}) {
    expected.push_back((std::ssize(expected) + 1) * hour);
    store::Database database(service->home().store_file());
    database.run_script(fmt::format("CREATE TRIGGER fault BEFORE {} BEGIN SELECT raise(ABORT, 'fault'); END", step));
    EXPECT_EQ(fired_by(expected.back()).size(), expected.size() - (step.starts_with("DELETE") ? 0 : 1)) << step;
    database.run_script("DROP TRIGGER fault");
    restart();
    EXPECT_EQ(fired_by(expected.back() + minute), expected) << step;
    EXPECT_EQ(fired_by(expected.back() + 2 * minute), expected) << step;
  }
}

TEST_F(Triggers, ANotificationWaitsLongerEachTimeAndIsGivenUpAfterADay) {
  save(std::string(hourly) + R"(, "webhook_notifications": {"on_success": [{"id": "ops"}]})", midnight);
  fired_by(hour);
  restart();
  const Send refusing = [](const auto&) { return SendOutcome{"it is down"}; };
  Millis now = waiting().at(0).create_time;
  for (const Millis delay : {1000, 2000, 4000}) {
    EXPECT_FALSE(deliver(owner(), waiting().at(0), refusing, now).value().is_given_up);
    EXPECT_EQ(waiting().at(0).due, now += delay);
  }
  EXPECT_TRUE(deliver(owner(), waiting().at(0), refusing, now + 24 * hour).value().is_given_up);
  EXPECT_THAT(waiting(), IsEmpty());
  owner().peek([](store::Store& store) {
    EXPECT_THAT(store.warnings(1), ElementsAre(HasSubstr("never delivered to 'ops': it is down")));
  });
}

TEST(Firing, ChangesWaitForQuietForRestAndForRoom) {
  const model::Trigger trigger{.kind = model::Trigger::Kind::file_arrival, .rest_ms = hour, .quiet_ms = minute};
  store::TriggerRecord record;
  const auto fires = [&](const TextMap& changes, Millis now, bool is_busy = false) {
    fire_on_changes(trigger, record, changes, is_busy, midnight + now);
    return std::exchange(record.firing, std::nullopt).has_value();
  };
  EXPECT_FALSE(fires({{"a", "1 byte"}}, 0));
  EXPECT_FALSE(fires({{"a", "2 bytes"}}, minute));
  EXPECT_FALSE(fires({{"a", "2 bytes"}}, 2 * minute, true));
  EXPECT_TRUE(fires({{"a", "2 bytes"}}, 2 * minute));
  EXPECT_FALSE(fires({{"b", "1 byte"}}, 3 * minute));
  EXPECT_FALSE(fires({{"b", "1 byte"}}, hour + minute));
  EXPECT_TRUE(fires({{"b", "1 byte"}}, hour + 2 * minute));
}

TEST(Firing, AContinuousJobPausesLongerAfterEachFailure) {
  const store::RunRecord failed{.state = {.state = engine::State::failed, .end_time = midnight}};
  const std::vector latest{failed, failed, store::RunRecord{.state = {.state = engine::State::success}}, failed};
  store::TriggerRecord record{.fire_time = 1};
  fire_continuous(record, latest, midnight + 3999);
  EXPECT_FALSE(record.firing);
  fire_continuous(record, latest, midnight + 4000);
  EXPECT_TRUE(record.firing);
}

}  // namespace
}  // namespace rowcall::service
