#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/run.h"

namespace rowcall::engine::testing {

inline constexpr Millis second = 1000;

// `after` names dependencies, with ":true" or ":false" towards a condition.
model::Task task(std::string key, const std::vector<std::string>& after = {});
// The loop's inputs are just the number of its rows.
model::Task loop(std::string key, int rows, int concurrency, const std::vector<std::string>& after = {},
                 model::Task nested = task("each"), model::LoopPolicy policy = {});

// Plays the service's part for one run, keeping records as a store would. A unit is named "task" or "loop[2]".
class Scenario {
 public:
  explicit Scenario(model::Job job, Options options = {});
  explicit Scenario(std::vector<model::Task> tasks, Options options = {})
      : Scenario(model::Job{.tasks = std::move(tasks)}, std::move(options)) {}

  void succeed(const std::string& unit, std::optional<bool> outcome = {}) { end(unit, {true, "", true, outcome}); }
  void fail(const std::string& unit) { end(unit, {false, "boom"}); }
  void end(const std::string& unit, const Report& report);
  void advance(Millis span);
  void cancel();
  // Reruns the tasks and iterations named.
  void repair(const std::vector<std::string>& units);
  // Forgets all but the records, and begins again from those.
  void crash();

  // What was asked of workers since the last call: "a#0", "a#0+" for a continued attempt, "stop:a".
  std::string requests();
  // "a=SUCCESS b=BLOCKED"
  std::string states() const;
  Run& run() { return *run_; }

 private:
  std::string name(std::size_t task, Index index) const;
  void settle();

  std::shared_ptr<const model::Job> job_;
  Options options_;
  std::optional<Run> run_;
  Millis now_ = 1'000'000;
  Snapshot stored_;
  std::map<std::pair<std::size_t, Index>, Progress> iterations_;
  std::map<std::string, AttemptKey> latest_;
  std::vector<std::string> requests_;
};

}  // namespace rowcall::engine::testing
