#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/run.h"
#include "service/repair/repair_request.h"
#include "store/store.h"

namespace rowcall::service {

// The run's record of each of the job's tasks, in the job's order; a blank one for a task that is new.
std::vector<store::TaskRecord> records_for(store::Store& store, store::Id run_id, const model::Job& job);

// What the request means for an ended run under the job's current settings. It only reads, and throws UsageError
// for a choice that names nothing that could run.
engine::Repair choose_repair(store::Store& store, store::Id run_id, const model::Job& job,
                             const RepairRequest& request);

}  // namespace rowcall::service
