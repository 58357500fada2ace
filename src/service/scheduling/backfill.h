#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/runs/runs.h"

// A run for each step of a range of times. Each has an idempotency token, so doing a backfill again takes up what it
// left undone and repeats nothing.
namespace rowcall::service {

inline constexpr std::size_t backfill_runs_max = 10'000;

// In UTC. A `to` with no time of day takes in the whole of that day. Throws UsageError.
std::vector<Millis> backfill_times(const std::string& from, const std::string& to, const std::string& step);

class Backfill {
 public:
  enum class Action { start, resume, repair, await, none };
  struct Part {
    Millis time = 0;
    Action action = Action::start;
    std::optional<store::Id> run_id;
    std::optional<store::Id> overtaken_by;
  };

  // The request's parameters may hold {{backfill...}}. Throws UsageError if nothing would tell the runs apart.
  Backfill(Runs& runs, JobVersion version, store::RunRequest request, std::string name);

  Part plan(Millis time) const;
  TextMap parameters(Millis time) const;
  // Carries out the part's action, and gives it its run.
  void begin(Part& part, const Runs::Caller& caller) const;
  // Of the part's run, which counts as no full success if a child run had failures. Nothing if it has none.
  std::optional<engine::RunState> state_of(const Part& part) const;

 private:
  std::string token(Millis time) const;

  OwnedHome& owner_;
  Runs& runs_;
  JobVersion version_;
  store::RunRequest request_;
  std::string name_;
};

}  // namespace rowcall::service
