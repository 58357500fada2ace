#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "service/storage/readers.h"

namespace rowcall::service {

struct GridRequest {
  model::JobId job_id = 0;
  std::string loop;              // Empty for the first.
  std::vector<std::string> key;  // The columns that identify a row; empty for the loop's own key, or else all.
  std::string text;              // To be found in the row's values, in any case.
  bool only_failed = false;      // In any of the runs.
  std::int64_t runs = 0;
  std::int64_t offset = 0;
  std::int64_t limit = 0;
};

// One page of a loop's rows, each with its result in each of the job's latest runs. The newest run and its rows
// come first. Rows of one run that share a key share a cell, in which a failure shows.
Json row_grid_json(const Reading& reading, const GridRequest& request);

}  // namespace rowcall::service
