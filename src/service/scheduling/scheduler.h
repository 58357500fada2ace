#pragma once

#include <map>
#include <stop_token>

#include "model/triggers.h"
#include "service/runs/runs.h"
#include "service/saved/saved_jobs.h"
#include "service/triggers/settling_files.h"

namespace rowcall::service {

// Fires the saved jobs' triggers. All that it must know is in the store, so it follows edits without being told.
//
// A firing is stored together with the trigger's new state, then starts its run under an idempotency token, and is
// then cleared. After a crash at any point it therefore has exactly one run.
class Scheduler {
 public:
  Scheduler(Runs& runs, SavedJobs& jobs, Warehouses& warehouses, Runs::Caller caller);
  ~Scheduler();

  // Does what is due at this time.
  void tick(Millis now);
  void keep_time(const std::stop_token& stop);

 private:
  void attend(store::TriggerRecord record, Millis now);
  void look(const model::Trigger& trigger, store::TriggerRecord& record, Millis now);
  std::optional<TextMap> current_marks(const model::Trigger& trigger, store::TriggerRecord& record);
  TextMap complete_files(const model::Trigger& trigger, const store::TriggerRecord& record, const TextMap& arrivals,
                         Millis now);
  std::int64_t runs_going(model::JobId job_id);
  // How many more unfinished runs the job has than it may run at once.
  std::int64_t runs_over_limit(model::JobId job_id);
  void start_run(store::TriggerRecord record);

  OwnedHome& owner_;
  Runs& runs_;
  SavedJobs& jobs_;
  Warehouses& warehouses_;
  Runs::Caller caller_;
  std::unique_ptr<store::Store> reader_;
  std::map<store::Id, Millis> next_looks_;       // By trigger.
  std::map<store::Id, SettlingFiles> settling_;  // Likewise.
};

}  // namespace rowcall::service
