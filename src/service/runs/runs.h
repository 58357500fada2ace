#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/cipher.h"
#include "service/jobs/job_versions.h"
#include "service/repair/repair_request.h"
#include "service/runs/tally.h"
#include "service/storage/owned_home.h"
#include "service/warehouses/warehouses.h"

namespace rowcall::service {

class Coordinator;
class WorkerThreads;
struct Launch;

// Starts, repairs and stops runs. It gives the coordinator its clock, its mutex and its workers, and is safe to use
// from many threads. What a call has done is on disk when it returns.
class Runs final : public OwnedHome {
 public:
  using Caller = std::shared_ptr<const tasks::Caller>;

  struct Interrupted {
    Id run_id = 0;
    std::optional<Id> overtaken_by;
  };

  Runs(const Home& home, store::Store& store, Cipher& cipher, const CurrentTeam& team, tasks::Runners& runners,
       Warehouses& warehouses);
  ~Runs() override;

  Id start(const JobVersion& version, RunRequest request, const Caller& caller,
           const std::string& idempotency_token = "");
  // Throws UsageError unless it has ended.
  RunRecord repairable(Id run_id);
  bool repair(Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller);
  // Those that are no other run's child, oldest first.
  std::vector<Interrupted> interrupted();
  std::vector<Id> resume(const Caller& caller, std::optional<Id> only = std::nullopt);
  bool cancel(Id run_id, const Caller& caller);
  // Cancels a task or an iteration.
  void cancel_part(const store::Placement& part);
  // Whether the run ended within the time. Throws Error if it had to be abandoned.
  bool wait(Id run_id, Millis timeout_ms);
  bool is_live(Id run_id);
  Tally tally();
  // What an attempt of this actor's asks of the store.
  tasks::Permissions permissions_of(const Actor& actor);
  // Of one that is running. Empty if it has just ended.
  model::Output output_so_far(const AttemptRecord& attempt) const;

  // The observer is called with a lock held, so it must be quick and must not call back.
  void observe_ends(std::function<void(const RunRecord&)> observer);
  // Likewise, for the runs that a fault has interrupted.
  void observe_faults(std::function<void(const std::vector<Id>&, const Problem&)> observer);
  // Starts nothing more, gives running attempts some time to end, and leaves the unfinished runs to be resumed.
  void suspend(Millis grace_ms);
  // Forgets the receipts of attempts whose end is on disk.
  void prune_receipts(std::size_t when_more_than);

 private:
  const Home& home() const override { return home_; }
  void write(const std::function<void(store::Store&)>& work) override;
  void peek(const std::function<void(store::Store&)>& work) override;

  tasks::Outcome run_attempt(Launch& launch, const std::stop_token& stop);
  void finish_attempt(Id attempt_id, tasks::Outcome outcome);
  void keep_time(const std::stop_token& stop);
  void announce();
  // Takes the mutex, for any use of the store but the coordinator's.
  std::unique_lock<std::mutex> lock_store();
  void refuse_if_suspended() const;
  void warm_up(Id run_id);

  const Home& home_;
  store::Store& store_;
  tasks::Runners& runners_;
  Warehouses& warehouses_;
  std::mutex pruning_mutex_;
  std::size_t receipts_kept_ = 0;

  std::mutex mutex_;  // Guards the store, the coordinator and the workers' queue.
  std::condition_variable run_ended_;
  std::condition_variable_any wake_time_moved_;
  std::optional<Millis> wake_time_;
  std::uint64_t announced_endings_ = 0;
  bool is_suspended_ = false;
  std::unique_ptr<WorkerThreads> workers_;
  std::unique_ptr<Coordinator> coordinator_;
  std::jthread clock_;
};

}  // namespace rowcall::service
