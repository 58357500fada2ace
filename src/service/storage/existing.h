#pragma once

#include <string_view>

#include "store/store.h"

// Finds what a user names in the run store, or throws a UsageError that says what there is instead.
namespace rowcall::service {

store::RunRecord existing_run(store::Store& store, store::Id run_id);
// It must have ended, too.
store::RunRecord repairable_run(store::Store& store, store::Id run_id, bool is_live);
// It must not have ended, nor be awaited by a parent.
store::RunRecord resumable_run(store::Store& store, store::Id run_id);

store::IterationRecord existing_iteration(store::Store& store, const store::TaskRecord& loop, store::Index index);

store::JobRecord existing_job(store::Store& store, model::JobId job_id);
// The job as the run last had it.
std::shared_ptr<const model::Job> stored_job(store::Store& store, const store::RunRecord& run);

// The child run that a repair of the task or iteration goes on with. That is the last one, unless the user has repaired
// that of an earlier try by itself.
std::optional<store::RunRecord> child_to_keep(store::Store& store, store::Id task_id, store::Index index);
// The parent of a child run that has been repaired by itself, if that still has it as failed.
std::optional<store::Id> waiting_parent(store::Store& store, const store::RunRecord& child);

// The attempt that the task's state comes from. A task that a repair has since skipped has none, and must not answer
// with what it gave before.
std::optional<store::AttemptRecord> standing_attempt(store::Store& store, const store::TaskRecord& task);

}  // namespace rowcall::service
