#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "service/storage/readers.h"

// What two ended runs of one job did differently.
namespace rowcall::service {

struct Difference {
  std::optional<store::Index> iteration;  // In the first run that has its row.
  std::string input;
  std::string aspect;                // "state", "rows", "task 'load' of the child run: columns".
  std::array<std::string, 2> sides;  // What each run has.
};

struct TaskComparison {
  std::string key;
  bool is_loop = false;
  std::int64_t compared = 0;  // Iterations, or 1.
  std::int64_t differing = 0;
  std::vector<Difference> differences;
  std::set<std::string> notes;  // What was let pass.
};

// Iterations are matched by their inputs, so the two loops may have them in another order.
std::vector<TaskComparison> compare_runs(const Reading& reading, store::Id first, store::Id second);

}  // namespace rowcall::service
