#pragma once

#include <string_view>

#include "store/store.h"

// Finds what a user names in the run store, or throws a UsageError that says what there is instead.
namespace rowcall::service {

store::RunRecord existing_run(store::Store& store, store::Id run_id);
// It must have ended, too.
store::RunRecord repairable_run(store::Store& store, store::Id run_id, bool is_live);
store::TaskRecord existing_loop(store::Store& store, store::Id run_id, std::string_view task_key);
store::IterationRecord existing_iteration(store::Store& store, const store::TaskRecord& loop, store::Index index);

store::JobRecord existing_job(store::Store& store, model::JobId job_id);
// The job as the run last had it.
std::shared_ptr<const model::Job> stored_job(store::Store& store, const store::RunRecord& run);

}  // namespace rowcall::service
