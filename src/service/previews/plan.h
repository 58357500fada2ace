#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/jobs/job_versions.h"
#include "service/previews/lookups.h"

namespace rowcall::service {

// What one attempt would receive.
struct PlannedAttempt {
  std::optional<std::string> input;  // An iteration's.
  model::Arguments arguments;
  std::vector<std::string> missing_keys;
  std::string error;
};

struct PlannedTask {
  const model::Task* task = nullptr;
  std::vector<PlannedAttempt> attempts;  // The task's one, or a loop's iterations in order.
  std::int64_t rows = 0;                 // Before --limit.
  std::string unknown;                   // Why only a real run can tell.
  std::optional<Problem> error;
  std::vector<std::string> excesses;  // Over Databricks' caps.
};

// The enabled tasks of a run that is never made or stored. Only read-only lookups run.
std::vector<PlannedTask> plan(const JobVersion& version, const store::RunRequest& request, Lookups& lookups,
                              Millis now);

}  // namespace rowcall::service
