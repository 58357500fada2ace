#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "service/storage/readers.h"

namespace rowcall::service {

// A saved job, with how its triggers stand.
struct JobView : JobRecord {
  JobView(const Reading& reading, JobRecord job);
  // Throws UsageError if there is none.
  JobView(const Reading& reading, model::JobId job_id);

  // FILES, API or DEPLOYMENT.
  std::string_view source_name() const;
  // Only the members that are set.
  Json trigger_json() const;

  bool has_triggers = false;             // That are not paused.
  std::optional<Millis> next_fire_time;  // In the past while no server runs.
  std::string trigger_problem;
};

struct JobPage {
  std::vector<JobView> jobs;  // Newest first.
  // As JobFilter::after, for the page before. Nothing for the first.
  std::optional<std::pair<Millis, model::JobId>> previous;
};

// The page before is one of `page_size` jobs, and is not looked for without that.
JobPage find_jobs(const Reading& reading, const JobFilter& filter, std::optional<std::int64_t> page_size = {});

}  // namespace rowcall::service
