#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/cipher.h"
#include "service/jobs/job_versions.h"
#include "service/repair/repair_choice.h"
#include "service/runs/live_run.h"
#include "service/runs/tally.h"
#include "service/storage/existing.h"

namespace rowcall::service {

// Where attempts run. Each one that is started is later passed to Coordinator::finish, stopped or not.
class Workers {
 public:
  virtual ~Workers() = default;
  virtual void start(Launch launch) = 0;
  virtual void stop(store::Id attempt_id) = 0;
};

// Drives every live run: feeds events to their engines, commits what those decide, and only then acts on it. One
// event is one transaction, even where it crosses from a child run to its parent. It has no thread or clock.
//
// Iterations that only query are the exception: their events share a transaction for a few milliseconds, and the next
// ones start meanwhile. A crash may forget some of them, and they then run again under the same keys.
//
// If the store fails, every live run is abandoned as a crash would leave it. Any other exception does that only to the
// runs of its event. Either is thrown on.
class Coordinator {
 public:
  using Caller = std::shared_ptr<const tasks::Caller>;

  // Whatever the store has as unfinished was interrupted, since only the home's owner makes a coordinator.
  Coordinator(store::Store& store, Workers& workers, int gathered_max = 256);

  // Given a token that has started a run of this job before, it only names that run.
  store::Id start(const JobVersion& version, store::RunRequest request, const Caller& caller, Millis now,
                  const std::string& idempotency_token = "");
  // False if there is nothing to repair.
  bool repair(store::Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller,
              Millis now);
  // Takes up the interrupted runs, and names those that are no other run's child. One that a later run has overtaken is
  // taken up only by itself. `caller` is for the runs that have none stored.
  std::vector<store::Id> resume(const Caller& caller, Millis now, std::optional<store::Id> only = std::nullopt);
  // False if it had ended.
  bool cancel(store::Id run_id, const Caller& caller, Millis now);
  void cancel_part(const store::Placement& part, Millis now);
  void finish(store::Id attempt_id, tasks::Outcome outcome, Millis now);
  void tick(Millis now);
  // For before any other use of the store. If it fails, the runs are abandoned and nothing is thrown.
  void commit_gathered(Millis now);
  // Lets go of every live run as a crash would, and stops their attempts.
  void abandon(const Problem& cause);

  // Called for each run that has ended, once that is on disk.
  std::function<void(const store::RunRecord&)> on_run_ended;
  std::function<void(const std::vector<store::Id>& runs, const Problem& cause)> on_abandoned;  // After a fault.
  // What the receipts of an attempt say, for one that is given up without running again.
  std::function<std::vector<Written>(const std::string& receipt_key)> written_under;
  Cipher* cipher = nullptr;           // Without one, callers are not stored.
  const CurrentTeam* team = nullptr;  // Without one, there is only the home's owner.
  Tally tally() const;
  std::optional<Millis> wake_time() const;
  LiveRun* find_live(store::Id run_id);
  std::optional<Problem> why_abandoned(store::Id run_id) const;
  // Until this holds, an abandoned attempt is still winding down and must not be continued.
  bool is_settled() const { return abandoned_attempts_.empty(); }
  // Grows whenever a run stops being live or an abandoned attempt is over.
  std::uint64_t endings() const { return endings_; }
  // A task value, as the given running attempt sees it.
  std::optional<std::string> read_value(store::Id attempt_id, std::string_view task_key, std::string_view name);

 private:
  struct Flight {
    store::Id run_id;
    engine::AttemptKey key;
    std::optional<store::Id> child_run_id;
    bool is_with_worker = false;
  };
  struct JobQueue {
    std::set<store::Id> going;
    std::deque<store::Id> waiting;
  };

  // coordinator.cc
  // `subject` is the run that the event is about, or 0.
  void transact(Millis now, const std::function<void()>& event, store::Id subject = 0, bool may_gather = false);
  // One of several events, so it throws only if the store fails.
  void transact_for(store::Id subject, Millis now, const std::function<void()>& event);
  void commit_event(Millis now, const std::function<void()>& event, store::Id subject, bool may_gather);
  void apply(LiveRun& run, Millis now);
  void start_attempt(LiveRun& run, const engine::StartAttempt& start, Millis now);
  void stop_attempt(LiveRun& run, const engine::AttemptKey& key, Millis now);
  void report(store::Id attempt_id, tasks::Outcome outcome, Millis now);
  Actor actor(PrincipalId id) const { return team != nullptr ? team->actor(id) : Actor{id}; }
  void note_start(const store::RunRecord& run, const JobVersion& version, Millis now);
  store::Id save_version(const JobVersion& version, Millis now);
  LiveRun& create(store::RunRecord record, const std::shared_ptr<const model::JobSet>& jobs, const Caller& caller,
                  Millis now);
  void reopen(const store::RunRecord& record, const std::shared_ptr<const model::JobSet>& jobs,
              const engine::Repair& repair, const Caller& caller, Millis now);
  LiveRun& take_up(store::RunRecord record, std::shared_ptr<const model::JobSet> jobs, const Caller& caller);
  void enqueue(LiveRun& run, Millis now);
  void admit(model::JobId job_id, Millis now);
  void retire(LiveRun& run, Millis now);

  // interruptions.cc
  LiveRun& take_up_interrupted(const store::RunRecord& record, std::shared_ptr<const model::JobSet> jobs,
                               const Caller& caller);
  void overtake_interrupted(const store::RunRecord& later);
  void contain(const Problem& cause, Millis now);
  std::set<store::Id> families_of(std::set<store::Id> runs);
  void let_go(std::set<store::Id> runs, const Problem& cause);

  // child_runs.cc
  void start_child(LiveRun& parent, const engine::StartAttempt& start, const Launch& launch, Millis now);
  std::optional<Problem> why_child_cannot_start(LiveRun& parent, model::JobId job_id);
  std::optional<Problem> why_child_is_denied(const store::RunRecord& parent, model::JobId job_id);
  void report_child(store::Id attempt_id, const store::RunRecord& child, Millis now);

  store::Store& store_;
  Workers& workers_;
  std::map<store::Id, std::unique_ptr<LiveRun>> live_;
  std::map<model::JobId, JobQueue> queues_;
  std::map<store::Id, Flight> flights_;  // By attempt.
  std::map<store::Id, Problem> abandoned_runs_;
  std::set<store::Id> abandoned_attempts_;
  std::uint64_t endings_ = 0;
  Tally tally_;
  const int gathered_max_;
  int gathered_ = 0;  // Events that are not committed yet.
  std::set<store::Id> gathered_runs_;
  Millis commit_time_ = 0;

  // What one event leads to.
  std::deque<store::Id> touched_;
  std::vector<store::Id> involved_;  // Those that it has touched before.
  std::vector<store::RunRecord> retired_;
  std::map<store::Id, Launch> launches_;
  std::vector<store::Id> stops_;
  bool needs_sync_ = false;
  bool is_containing_ = false;
};

}  // namespace rowcall::service
