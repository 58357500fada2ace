#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/graph.h"
#include "engine/state.h"
#include "engine/verdicts.h"
#include "model/job.h"

namespace rowcall::engine {

// An attempt that has been lost in this many crashes may be their cause, so it fails instead of going on again.
inline constexpr int recoveries_max = 5;

struct StartAttempt {
  AttemptKey key;
  Progress progress;
  bool keeps_child = false;
  bool continued = false;  // A crash interrupted this same attempt.
};
struct StopAttempt {
  AttemptKey key;
};
// Record how the attempt ended. A message replaces the worker's own error.
struct CloseAttempt {
  AttemptKey key;
  State state;
  std::string message;
};
// Read the loop's inputs, and answer with `open_loop` or `fail_loop` before committing.
struct ReadInputs {
  std::size_t task;
  bool keeps_successes;
};
using Effect = std::variant<StartAttempt, StopAttempt, CloseAttempt, ReadInputs>;

// The records that changed, and the work that follows once they are committed.
struct Decision {
  bool run_changed = false;
  std::set<std::size_t> tasks_changed;
  std::vector<std::pair<std::size_t, Iteration>> iterations_changed;
  std::vector<std::optional<std::size_t>> overruns;  // Tasks, or the run itself, that take longer than expected.
  std::vector<Effect> effects;
  // False when iterations only started or ended. If a power cut loses such a commit, the same attempts start
  // again under the same keys, so it need not wait for the disk.
  bool needs_sync = false;
};

struct Report {
  bool succeeded = false;
  std::string error;
  bool may_retry = true;
  std::optional<bool> outcome;
};

// A loop's inputs, just read. For a loop that had rows before, they come as changes to those.
struct LoopRows {
  Index total = 0;
  bool is_first = true;
  std::vector<Iteration> to_run;
  std::vector<Iteration> removed;
  std::vector<Index> changed;
};

struct Repair {
  struct Task {
    bool again = false;    // Even if its result stands; for a loop, from its inputs.
    bool refresh = false;  // See TaskState::refreshing.
    std::vector<Iteration> iterations;
    bool keeps_child = false;  // Even that of a success.
  };
  std::map<std::size_t, Task> tasks;  // Their descendants follow.
  bool drops_refresh = false;         // Loops do not finish the one that an earlier repair began.
};

struct Options {
  std::vector<bool> selected;  // By --only.
  std::optional<int> concurrency;
  bool keeps_dependants = false;  // In a repair, what succeeded stands even after work upstream of it.
  bool is_debugging = false;      // A repair runs only what was chosen, once, and with no timeout.
};

// What runs next in one run. It has no I/O, thread or clock: events come in with their time, and their consequences
// gather until `take_decision`.
class Run {
 public:
  Run(std::shared_ptr<const model::Job> job, Options options, Snapshot snapshot);

  // The job's queue lets the run go. Attempts that were running in the snapshot are continued.
  void begin(Millis now);
  void skip(Millis now);
  void cancel(Millis now);
  // Cancels one task or running iteration, and lets the run go on.
  void cancel_part(std::size_t task, Index index, Millis now);
  // Makes an ended run wait to begin again.
  void repair(const Repair& repair);
  // A report for anything but a running attempt is late or repeated, and is ignored.
  void end_attempt(const AttemptKey& key, const Report& report, Millis now);
  void open_loop(std::size_t task, const LoopRows& rows, Millis now);
  void fail_loop(std::size_t task, std::string message, Millis now);
  // Acts on every retry, timeout, overrun and rate limit that is due.
  void tick(Millis now);

  Decision take_decision() { return std::exchange(decision_, {}); }
  std::optional<Millis> wake_time() const;

  const model::Job& job() const { return *job_; }
  const Graph& graph() const { return graph_; }
  const RunState& state() const { return run_; }
  const TaskState& task(std::size_t task) const { return tasks_[task]; }
  bool has_begun() const { return has_begun_; }

 private:
  struct Loop {
    std::map<Index, Progress> active;
    std::set<Index> ready;          // Waiting only for a slot.
    std::map<Index, State> before;  // What the rows that a repair has queued go back to, if they never start.
    Index delayed = 0;              // Waiting for a retry's time.
    double next_start = 0;          // Under a rate limit.
    bool is_reading = false;
    bool has_gone_back = false;  // Some of those rows have.
  };
  using Unit = std::pair<std::size_t, Index>;  // A task or an iteration.
  static constexpr Index rate_limit = -2;      // In place of an index, for a loop's timer.

  // run.cc: tasks and attempts.
  void advance(Millis now);
  void reach(std::size_t task, Millis now);
  void end_task(std::size_t task, Verdict verdict, Millis now);
  void put_off(std::vector<std::size_t> descendants);
  void outdate_descendants(std::size_t task);
  void stop_run(State state, std::string message, Millis now);
  void stop_task(std::size_t task, Millis now);
  void start_attempt(Unit unit, Millis now);
  void recover_attempt(Unit unit, Millis now);
  void stop_attempt(Unit unit, State state);
  void settle(Unit unit, Verdict verdict, Millis now);
  void fire(Unit unit, Millis now);
  void set_due(Unit unit, Millis due);
  void arm_timeout(Unit unit, Millis now);
  void note_change(Unit unit);
  Progress& progress_of(Unit unit);
  const model::Task& settings_of(Unit unit) const;

  // run_loops.cc: iterations.
  void begin_loop(std::size_t task, Millis now);
  void recover_loop(std::size_t task, Millis now);
  void fill_slots(std::size_t task, Millis now);
  bool rate_allows_start(std::size_t task, Millis now);
  void stop_loop(std::size_t task, State state, std::string message, Millis now);
  void drop_waiting(std::size_t task, Millis now);
  void enqueue(std::size_t task, Iteration iteration, std::optional<State> before);
  void track_waiting(std::size_t task, Index index);
  void set_state(Unit unit, State state);

  std::shared_ptr<const model::Job> job_;
  Graph graph_;
  Options options_;
  RunState run_;
  std::vector<TaskState> tasks_;
  std::vector<Loop> loops_;
  bool has_begun_ = false;
  Millis deadline_ = 0;
  std::set<std::pair<Millis, Unit>> timers_;
  std::map<std::optional<std::size_t>, Millis> overrun_times_;
  std::map<Unit, State> stopping_;
  Decision decision_;
};

}  // namespace rowcall::engine
