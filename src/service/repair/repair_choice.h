#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/run.h"
#include "store/store.h"

namespace rowcall::service {

// With nothing chosen, everything that did not succeed.
struct RepairRequest {
  std::vector<std::string> tasks;
  std::vector<store::Index> iterations;
  std::vector<std::string> where;
  bool only_failed = false;  // Leaves out the chosen tasks and iterations that succeeded.
  bool refresh = false;
  TextMap parameters;
  std::optional<int> concurrency;
  std::optional<std::string> python;
  bool keeps_dependants = false;  // Those that succeeded.
  model::TaskParameters task_parameters;
  bool mends_children = false;  // Also repairs those whose failures a clean-up hid, through the tasks that ran them.
};

// The run's record of each of the job's tasks, in the job's order; a blank one for a task that is new.
std::vector<store::TaskRecord> records_for(store::Store& store, store::Id run_id, const model::Job& job);

// What the request means for an ended run under the job's current settings. It only reads, and throws UsageError
// for a choice that names nothing that could run.
engine::Repair choose_repair(store::Store& store, store::Id run_id, const model::Job& job,
                             const RepairRequest& request);

}  // namespace rowcall::service
