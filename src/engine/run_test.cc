#include <gtest/gtest.h>

#include "engine/testing/scenario.h"

namespace rowcall::engine::testing {
namespace {

model::Task when(model::RunIf rule, model::Task task) {
  task.run_if = rule;
  return task;
}

model::Task retrying(int retries, Millis interval, model::Task made = task("each")) {
  made.max_retries = retries;
  made.retry_interval_ms = interval;
  return made;
}

TEST(Tasks, StartOnceAllTheirDependenciesHaveEnded) {
  Scenario s({task("a"), task("b"), task("c", {"a", "b"})});
  EXPECT_EQ(s.requests(), "a#0 b#0");
  s.succeed("a");
  EXPECT_EQ(s.requests(), "");
  s.succeed("b");
  EXPECT_EQ(s.requests(), "c#0");
  s.succeed("c");
  EXPECT_EQ(s.run().state().state, State::success);
}

TEST(Tasks, AFailureSkipsEveryDescendant) {
  Scenario s({task("a"), task("b", {"a"}), task("c", {"b"})});
  s.fail("a");
  EXPECT_EQ(s.states(), "a=FAILED b=UPSTREAM_FAILED c=UPSTREAM_FAILED");
  EXPECT_EQ(s.run().state().state, State::failed);
  EXPECT_EQ(s.run().state().message, "Task a failed with message: boom");
}

TEST(Tasks, TheLeavesDecideTheResult) {
  Scenario s({task("a"), when(model::RunIf::all_done, task("tidy", {"a"}))});
  s.fail("a");
  s.succeed("tidy");
  EXPECT_EQ(s.run().state().state, State::success_with_failures);
}

TEST(Tasks, AConditionExcludesTheOtherBranch) {
  Scenario s({task("if"), task("yes", {"if:true"}), task("no", {"if:false"}), task("both", {"yes", "no"}),
              when(model::RunIf::none_failed, task("either", {"yes", "no"}))});
  s.succeed("if", false);
  s.succeed("no");
  s.succeed("either");
  EXPECT_EQ(s.states(), "if=SUCCESS yes=EXCLUDED no=SUCCESS both=EXCLUDED either=SUCCESS");
  EXPECT_EQ(s.run().state().state, State::success);
}

TEST(Tasks, ADisabledTaskDoesNotHideTheFailureBeforeIt) {
  model::Task off = task("off", {"a"});
  off.disabled = true;
  Scenario s({task("a"), off, task("later", {"off"})});
  s.fail("a");
  EXPECT_EQ(s.states(), "a=FAILED off=DISABLED later=DISABLED");
  EXPECT_EQ(s.run().state().state, State::failed);
}

TEST(Tasks, OnlyIgnoresDependenciesThatWereLeftOut) {
  const model::Job job{.tasks = {task("a"), task("b", {"a"}), task("c", {"b"}), task("d", {"c"})}};
  EXPECT_EQ(Graph(job).select({"+b"}), std::vector({true, true, false, false}));
  EXPECT_EQ(Graph(job).select({"c+", "a"}), std::vector({true, false, true, true}));
  EXPECT_THROW(Graph(job).select({"e"}), UsageError);
  Scenario s(job, {Graph(job).select({"c"})});
  EXPECT_EQ(s.requests(), "c#0");
}

TEST(Retries, TheIntervalCountsFromTheFailedAttemptsStart) {
  Scenario s({retrying(1, 30 * second, task("a"))});
  s.advance(10 * second);
  s.fail("a");
  s.advance(20 * second - 1);
  EXPECT_EQ(s.requests(), "a#0");
  s.advance(1);
  EXPECT_EQ(s.requests(), "a#1");
  s.fail("a");
  EXPECT_EQ(s.states(), "a=FAILED");
}

TEST(Retries, ALateReportCannotEndTheNextAttempt) {
  Scenario s({retrying(1, 0, task("a"))});
  s.fail("a");
  s.run().end_attempt({0, whole_task, 0}, {true}, 0);
  EXPECT_EQ(s.run().task(0).progress.state, State::running);
}

TEST(Timeouts, AreRetriedOnlyOnRequest) {
  for (const bool retry_on_timeout : {false, true}) {
    model::Task slow = retrying(1, 0, task("a"));
    slow.timeout_ms = 5 * second;
    slow.retry_on_timeout = retry_on_timeout;
    Scenario s({slow});
    s.advance(5 * second);
    s.fail("a");
    EXPECT_EQ(s.requests(), retry_on_timeout ? "a#0 stop:a a#1" : "a#0 stop:a");
    EXPECT_EQ(s.states(), retry_on_timeout ? "a=RUNNING" : "a=TIMEDOUT");
  }
}

TEST(Timeouts, AnExpectedTimeIsWatchedOnlyWhileItsTaskRuns) {
  model::Task watched = task("a");
  watched.notifications.expected_ms = 5 * second;
  Scenario s({watched, task("b")});
  EXPECT_NE(s.run().wake_time(), std::nullopt);
  s.succeed("a");
  EXPECT_EQ(s.run().wake_time(), std::nullopt);
}

TEST(Timeouts, TheJobsStopsEverything) {
  Scenario s(model::Job{.tasks = {task("a"), task("b", {"a"})}, .timeout_ms = 60 * second});
  s.advance(60 * second);
  s.fail("a");
  EXPECT_EQ(s.states(), "a=CANCELED b=UPSTREAM_CANCELED");
  EXPECT_EQ(s.run().state().state, State::timed_out);
}

TEST(Loops, AFreeSlotTakesTheNextRowAndAFailureStopsNothing) {
  Scenario s({loop("l", 4, 2), task("after", {"l"})});
  EXPECT_EQ(s.requests(), "l[0]#0 l[1]#0");
  s.fail("l[1]");
  EXPECT_EQ(s.requests(), "l[2]#0");
  for (const char* unit : {"l[2]", "l[3]", "l[0]"}) s.succeed(unit);
  EXPECT_EQ(s.states(), "l=FAILED after=UPSTREAM_FAILED");
  EXPECT_EQ(s.run().task(0).message, "Of 4 iterations, 1 failed.");
}

TEST(Loops, NoRowsIsASuccess) {
  EXPECT_EQ(Scenario({loop("l", 0, 2), task("b", {"l"})}).states(), "l=SUCCESS b=RUNNING");
}

TEST(Loops, TheRunsConcurrencyWins) {
  EXPECT_EQ(Scenario({loop("l", 9, 1)}, {.concurrency = 3}).requests(), "l[0]#0 l[1]#0 l[2]#0");
}

TEST(Loops, AWaitingRetryFreesItsSlot) {
  Scenario s({loop("l", 4, 2, {}, retrying(1, 30 * second))});
  s.fail("l[0]");
  EXPECT_EQ(s.requests(), "l[0]#0 l[1]#0 l[2]#0");
  s.advance(30 * second);
  EXPECT_EQ(s.requests(), "");
  s.succeed("l[1]");
  EXPECT_EQ(s.requests(), "l[0]#1");
}

TEST(Loops, OneAtATimeKeepsInputOrderThroughRetries) {
  Scenario s({loop("l", 2, 1, {}, retrying(1, 30 * second))});
  s.fail("l[0]");
  s.advance(30 * second);
  s.succeed("l[0]");
  EXPECT_EQ(s.requests(), "l[0]#0 l[0]#1 l[1]#0");
}

TEST(Loops, StopAfterFailuresAndLetRunningRowsEnd) {
  Scenario s({loop("l", 9, 2, {}, task("each"), {.stop_after_failures = 1, .tolerate_failures = 5})});
  s.fail("l[0]");
  s.succeed("l[1]");
  EXPECT_EQ(s.requests(), "l[0]#0 l[1]#0");
  EXPECT_EQ(s.states(), "l=FAILED") << "unfinished rows are never tolerated";
  EXPECT_EQ(s.run().task(0).message, "Stopped after 1 failure. Of 9 iterations, 1 failed and 7 did not finish.");
}

TEST(Loops, JudgeTheFailureRateOnlyOnceEnoughHaveEnded) {
  Scenario s({loop("l", 9, 1, {}, task("each"), {.stop_at_failure_rate = 0.5, .failure_rate_min_iterations = 3})});
  s.fail("l[0]");
  s.succeed("l[1]");
  EXPECT_EQ(s.states(), "l=RUNNING");
  s.fail("l[2]");
  EXPECT_EQ(s.states(), "l=FAILED");
}

TEST(Loops, ToleratedFailuresLetDependantsRunAndStayVisible) {
  Scenario s({loop("l", 2, 2, {}, task("each"), {.tolerate_failure_rate = 0.5}), task("after", {"l"})});
  s.fail("l[0]");
  s.succeed("l[1]");
  s.succeed("after");
  EXPECT_EQ(s.states(), "l=SUCCESS_WITH_FAILURES after=SUCCESS");
  EXPECT_EQ(s.run().state().state, State::success_with_failures);
}

TEST(Loops, SpaceTheirStartsUnderARateLimit) {
  Scenario s({loop("l", 9, 9, {}, task("each"), {.starts_per_second = 2})});
  EXPECT_EQ(s.requests(), "l[0]#0");
  s.advance(second);
  EXPECT_EQ(s.requests(), "l[1]#0 l[2]#0");
}

TEST(Cancel, KeepsWorkThatFinishedBeforeTheStopReachedIt) {
  Scenario s({loop("l", 5, 2)});
  s.cancel();
  s.succeed("l[0]");
  s.fail("l[1]");
  EXPECT_EQ(s.requests(), "l[0]#0 l[1]#0 stop:l[0] stop:l[1]");
  EXPECT_EQ(s.run().state().state, State::canceled);
  EXPECT_EQ(s.run().task(0).message, "Cancelled. Of 5 iterations, 4 did not finish.");
}

TEST(Crash, ContinuesTheSameAttemptsAndKeepsWhatIsDone) {
  Scenario s({loop("l", 4, 2)});
  s.succeed("l[0]");
  s.requests();
  s.crash();
  EXPECT_EQ(s.requests(), "l[1]#0+ l[2]#0+");
}

TEST(Crash, HonoursACancel) {
  Scenario s({loop("l", 4, 1)});
  s.cancel();
  s.requests();
  s.crash();
  s.fail("l[0]");
  EXPECT_EQ(s.requests(), "l[0]#0+ stop:l[0]");
  EXPECT_EQ(s.run().state().state, State::canceled);
}

TEST(Crash, GivesUpOnAnAttemptThatKeepsBeingLost) {
  Scenario s({loop("l", 2, 1)});
  for (int crash = 0; crash < recoveries_max; ++crash) s.crash();
  s.requests();
  s.crash();
  EXPECT_EQ(s.requests(), "l[1]#0");
  EXPECT_EQ(s.run().task(0).loop.failed, 1);
}

TEST(Repair, RerunsTheChosenIterationAndItsDependantsOnly) {
  Scenario s({task("lookup"), loop("l", 2, 2, {"lookup"}), task("report", {"l"}), task("aside", {"lookup"})});
  for (const char* unit : {"lookup", "l[0]", "l[1]", "report", "aside"}) s.succeed(unit);
  s.requests();
  s.repair({"l[1]"});
  s.succeed("l[1]");
  s.succeed("report");
  EXPECT_EQ(s.requests(), "l[1]#1 report#1");
  EXPECT_EQ(s.run().state().state, State::success);
  EXPECT_EQ(s.run().state().repair_count, 1);
}

TEST(Repair, OfALookupRerunsItsWholeLoop) {
  Scenario s({task("lookup"), loop("l", 2, 2, {"lookup"})});
  for (const char* unit : {"lookup", "l[0]", "l[1]"}) s.succeed(unit);
  s.requests();
  s.repair({"lookup"});
  s.succeed("lookup");
  EXPECT_EQ(s.requests(), "lookup#1 l[0]#1 l[1]#1");
}

TEST(Repair, OfOneFailureLeavesTheLoopFailedForTheOther) {
  Scenario s({loop("l", 2, 2)});
  s.fail("l[0]");
  s.fail("l[1]");
  s.repair({"l[0]"});
  s.succeed("l[0]");
  EXPECT_EQ(s.run().task(0).message, "Of 2 iterations, 1 failed.");
}

}  // namespace
}  // namespace rowcall::engine::testing
