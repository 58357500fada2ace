#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "service/home/home.h"
#include "service/runs/coordinator.h"
#include "service/runs/worker_threads.h"
#include "tasks/runners.h"

namespace rowcall::service {

// Everything that only a home's owner may do. It gives the coordinator its clock and its workers, and is safe to
// use from many threads. What a call has done is on disk when it returns.
class Service {
 public:
  using Caller = Coordinator::Caller;

  explicit Service(Home home);
  ~Service();

  store::Id start(const JobVersion& version, store::RunRequest request, const Caller& caller,
                  const std::string& idempotency_token = "");
  bool repair(store::Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller);
  std::vector<store::Id> resume(const Caller& caller, std::optional<store::Id> only = std::nullopt);
  bool cancel(store::Id run_id, const Caller& caller);
  // Cancels a task or an iteration.
  void cancel_part(const store::Placement& part);
  // Whether the run ended within the time. Throws Error if it had to be abandoned.
  bool wait(store::Id run_id, Millis timeout_ms);
  bool is_live(store::Id run_id);
  Tally tally();
  // The observer is called with a lock held, so it must be quick and must not call back.
  void observe_run_ends(std::function<void(const store::RunRecord&)> observer);
  // Likewise, for the runs that a fault has interrupted.
  void observe_faults(std::function<void(const std::vector<store::Id>&, const Problem&)> observer);
  // Starts nothing more, gives running attempts some time to end, and leaves the unfinished runs to be resumed.
  void suspend(Millis grace_ms);

  // One synced transaction.
  void write(const std::function<void(store::Store&)>& work);
  // For a quick look, as every run waits meanwhile.
  void peek(const std::function<void(store::Store&)>& work);
  // Copies the store and the warehouse as they were at one moment, from which `resume` can go on.
  // Until `meanwhile` returns, no statement changes the files of a volume.
  void snapshot(const Home& copy, const std::function<void()>& meanwhile);
  // Deletes the runs that the retention setting no longer keeps, and counts them.
  std::int64_t apply_retention();
  // Forgets the receipts of attempts whose end is on disk.
  void prune_receipts(std::size_t when_more_than);

  // Opened on first use, so that commands with no SQL never pay for it.
  warehouse::Warehouse& warehouse();
  tasks::Runners& runners() { return runners_; }
  const Home& home() const { return home_; }

  std::mutex deployments;  // Held while deployed copies are made, removed or backed up. It is taken before the next.
  std::mutex job_edits;    // Held from reading a saved job or its triggers to saving them.
  std::atomic<bool> takes_guests = true;  // Other commands can reach this process.

 private:
  tasks::Outcome run_attempt(Launch& launch, const std::stop_token& stop);
  void finish_attempt(store::Id attempt_id, tasks::Outcome outcome);
  void keep_time(const std::stop_token& stop);
  void announce();
  // Takes the mutex, for any use of the store but the coordinator's.
  std::unique_lock<std::mutex> lock_store();
  void refuse_if_suspended() const;
  void warm_up(store::Id run_id);

  Home home_;
  Cipher cipher_;
  store::Store store_;
  std::mutex warehouse_mutex_;  // Guards its opening.
  std::unique_ptr<warehouse::Warehouse> warehouse_;
  std::atomic<warehouse::Warehouse*> open_warehouse_ = nullptr;
  std::mutex pruning_mutex_;
  std::size_t receipts_kept_ = 0;
  tasks::Runners runners_;

  std::mutex mutex_;  // Guards the store, the coordinator and the workers' queue.
  std::condition_variable run_ended_;
  std::condition_variable_any wake_time_moved_;
  std::optional<Millis> wake_time_;
  std::uint64_t announced_endings_ = 0;
  bool is_suspended_ = false;
  WorkerThreads workers_;
  Coordinator coordinator_;
  std::jthread clock_;
};

// The name of the setting that holds the days for which ended runs are kept. Without it, all are.
inline constexpr std::string_view retention_setting = "retention_days";

}  // namespace rowcall::service
