#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "service/storage/readers.h"

// Tasks, iterations and their attempts, as the runs that the Jobs API makes of them.
namespace rowcall::service {

// One entry for each attempt, and one more for a state that no attempt accounts for, such as a skip.
std::vector<Json> task_entries(store::Store& store, const model::Job& job, const store::TaskRecord& task,
                               bool with_resolved_values = false);

// What a task run's id names.
struct TaskRun {
  store::Placement placement;
  store::RunRecord run;
  std::shared_ptr<const model::Job> job;
  store::TaskRecord task;
  std::optional<store::AttemptRecord> attempt;  // For a task's own id, its latest.

  // What the attempt ran. Null if a repair has since removed the task from the job.
  const model::Task* settings() const;
};
// Throws UsageError if there is none.
TaskRun existing_task_run(const Reading& reading, store::Id id);

struct TaskRunOptions {
  bool with_resolved_values = false;
  store::Index first_index = 0;  // Where the page of a loop's iterations begins.
  int first_number = 0;
};
// As runs/get gives it. A loop's `next_page_token` is "INDEX.NUMBER".
Json task_run_document(const Reading& reading, const TaskRun& found, const TaskRunOptions& options);
// As runs/get-output gives it, without `metadata`.
Json task_run_output(const Reading& reading, const TaskRun& found);

}  // namespace rowcall::service
