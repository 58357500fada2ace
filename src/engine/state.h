#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

// The engine's records: all that must be stored for a run to go on after a crash.
namespace rowcall::engine {

// Of a run, task, iteration or attempt. The run store keeps the numbers, so they never change.
enum class State {
  blocked = 0,  // A task whose dependencies have not ended.
  waiting = 1,  // For the job's queue, a free slot or a retry's time.
  running = 2,
  success = 3,
  success_with_failures = 4,
  failed = 5,
  timed_out = 6,
  canceled = 7,
  excluded = 8,  // Also an iteration whose row a refresh no longer found.
  disabled = 9,
  upstream_failed = 10,
  upstream_canceled = 11,
  skipped = 12,  // A run over the job's limit, with no queue.
};

constexpr bool has_ended(State state) { return state >= State::success; }
constexpr bool succeeded(State state) { return state == State::success || state == State::success_with_failures; }
constexpr bool failed(State state) { return state == State::failed || state == State::timed_out; }
// Ended with work undone that was meant to be done.
constexpr bool fell_short(State state) {
  return has_ended(state) && !succeeded(state) && state != State::excluded && state != State::disabled;
}

// The Jobs API's result state, or BLOCKED, PENDING or RUNNING.
std::string_view name_of(State state);

using Index = std::int64_t;
inline constexpr Index whole_task = -1;

struct AttemptKey {
  std::size_t task = 0;  // Its position in the job.
  Index index = whole_task;
  int number = 0;  // From 0, through retries and repairs.

  auto operator<=>(const AttemptKey&) const = default;
};

// Of a task or an iteration.
struct Progress {
  State state = State::blocked;
  int attempts = 0;
  int retries = 0;           // Since the run or its latest repair began.
  int recoveries = 0;        // Of the latest attempt.
  bool keeps_child = false;  // The next attempt repairs the last one's child run rather than starting another.
  Millis due = 0;            // Waiting: the earliest retry. Running: the timeout. 0 for neither.
  Millis start_time = 0;
  Millis end_time = 0;

  bool operator==(const Progress&) const = default;
};

struct Iteration {
  Index index = 0;
  Progress progress;
};

// An iteration has no record until it first starts, so a loop's cost in memory does not grow with its rows.
struct LoopCounts {
  Index total = 0;
  Index next_fresh = 0;  // Rows from here on are still to start for the first time.
  Index running = 0;
  Index succeeded = 0;
  Index failed = 0;
  Index removed = 0;
  Index ended_in_pass = 0;  // A pass is the original run or one repair. Failure limits count within it.
  Index failed_in_pass = 0;

  Index rows() const { return total - removed; }
  Index unfinished() const { return rows() - succeeded - failed; }
  bool operator==(const LoopCounts&) const = default;
};

struct TaskState {
  Progress progress;
  std::string message;
  std::optional<bool> outcome;  // A condition's.
  // No ancestor has done work since this task succeeded, or since this loop took its rows. A repair that passes
  // through it leaves that result standing.
  bool current = false;
  // A refresh is under way: a lookup runs without outdating its dependants, and a loop keeps unchanged successes.
  bool refreshing = false;
  std::optional<State> stop;  // A loop that starts nothing more, and what it will end as.
  LoopCounts loop;

  bool operator==(const TaskState&) const = default;
};

struct RunState {
  State state = State::waiting;
  std::optional<State> stop;  // canceled or timed_out, once that is decided and attempts are winding down.
  std::string message;
  int repair_count = 0;
  Millis start_time = 0;
  Millis end_time = 0;

  bool operator==(const RunState&) const = default;
};

struct Snapshot {
  RunState run;
  std::vector<TaskState> tasks;                       // In the job's order.
  std::vector<std::vector<Iteration>> active;         // For each task, its iterations that are waiting or running.
  std::vector<std::map<Index, State>> failed_before;  // How those had failed that a repair has yet to start.
};

}  // namespace rowcall::engine
