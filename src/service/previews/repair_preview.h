#pragma once

#include <string>
#include <vector>

#include "service/jobs/job_versions.h"
#include "service/previews/lookups.h"
#include "service/repair/repair_request.h"

namespace rowcall::service {

// A child run that would be repaired in place, keeping its finished tasks.
struct ChildPreview {
  store::Id run_id = 0;
  std::vector<std::string> task_keys;
};

struct IterationPreview {
  store::Index index = 0;
  std::string input;
  std::optional<engine::State> state;  // Nothing for a new row.
  std::optional<ChildPreview> child;
  std::vector<Written> written;  // By the attempts that fell short, there or in the child run. It is written again.
};

struct TaskPreview {
  std::string key;
  engine::State state = engine::State::blocked;
  bool is_dependant = false;  // Not chosen itself; it runs if its conditions then hold.
  bool is_loop = false;
  std::string unknown;  // Why the loop's iterations cannot be listed yet.
  std::vector<IterationPreview> iterations;
  std::vector<store::RowChange> changes;
  std::optional<ChildPreview> child;
  std::vector<Written> written;
};

// What the repair would rerun, in the job's order. Nothing is stored, and only read-only lookups run.
std::vector<TaskPreview> preview_repair(const Reading& reading, store::RunRecord run, const JobVersion& version,
                                        const RepairRequest& request, Lookups& lookups);

}  // namespace rowcall::service
