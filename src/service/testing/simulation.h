#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "service/runs/coordinator.h"
#include "service/testing/dice.h"
#include "service/testing/faulty_store.h"

namespace rowcall::service::testing {

// The real coordinator, engine and store, with workers, clock, user and faults played from one seed.
// Every method throws Violation when an invariant breaks.
class Simulation : private Workers {
 public:
  explicit Simulation(std::uint64_t seed);

  void run_with_faults(int steps);
  // Without faults every run must end, and repairs must then bring it to success.
  void heal_and_drain();

 private:
  struct Worker {
    ReceiptKey key;
    bool is_stopped = false;
  };

  void start(Launch launch) override;
  void stop(store::Id attempt_id) override;

  void step();
  void finish_one();
  void start_run();
  void repair(store::Id run_id);
  void cancel(store::Id run_id);
  void crash();
  void drain();
  void check();
  void check_workers();
  tasks::Outcome random_success();
  bool only_queries(const ReceiptKey& key) const;
  const model::Job& job_of(const store::RunRecord& run) const { return *version_.jobs.at(run.job_id); }

  Dice dice_;
  JobVersion version_;
  bool has_faults_ = true;
  // Tasks and rows to repair. Only where the user never does can each rerun be held to a reason.
  bool user_chooses_ = dice_.one_in(2);
  int gathered_max_ = 1 + dice_.below(3);
  int query_salt_ = dice_.below(3);
  FaultyStore store_;
  std::optional<Coordinator> coordinator_;
  Coordinator::Caller caller_ = std::make_shared<tasks::Caller>();
  Millis now_ = 1'000'000;
  std::map<store::Id, Worker> workers_;

  // What the outside world has seen.
  std::map<std::string, int> syncs_when_reported_;  // By receipt key.
  std::set<std::string> cancelled_attempts_;
  std::set<std::string> pruned_;
  std::set<store::Id> acknowledged_runs_;
  std::set<store::Id> cancelled_;
  std::map<store::Id, engine::RunState> ended_;
};

}  // namespace rowcall::service::testing
