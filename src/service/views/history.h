#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/storage/readers.h"

namespace rowcall::service {

struct HistoryRequest {
  model::JobId job_id = 0;
  std::vector<std::string> loops;  // Empty for all.
  std::vector<std::string> where;
  std::int64_t entries_max = -1;  // -1 for all. The figures count every entry regardless.
};

// An iteration, or a whole run with its parameters for a row.
struct HistoryEntry {
  store::Id run_id = 0;
  std::string task_key;
  std::optional<store::Index> index;
  std::string input;
  std::string state;
  Millis start_time = 0;
  Millis end_time = 0;
  std::string error;
};

struct History {
  std::vector<HistoryEntry> entries;  // The newest run's first.
  std::int64_t count = 0;
  std::int64_t successes = 0;
  std::optional<HistoryEntry> last_success;
  Millis median_duration_ms = 0;  // Of what succeeded.
};

// The matching iterations of all the job's runs. With no `where`, or in a job that has no loop and so is likely run
// once for each row of another, it gives the matching runs themselves.
History history_of(const Reading& reading, const HistoryRequest& request);

std::string history_json(const History& history);

}  // namespace rowcall::service
