#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/storage/records.h"

namespace rowcall::service {

// With nothing chosen, everything that did not succeed.
struct RepairRequest {
  std::vector<std::string> tasks;
  std::vector<store::Index> iterations;
  std::vector<std::string> where;
  bool only_failed = false;  // Leaves out the chosen tasks and iterations that succeeded.
  bool refresh = false;
  TextMap parameters;
  std::optional<int> concurrency;
  std::optional<std::string> python;
  bool keeps_dependants = false;  // Those that succeeded.
  model::TaskParameters task_parameters;
  bool mends_children = false;  // Also repairs those whose failures a clean-up hid, through the tasks that ran them.
  PrincipalId asked_by = home_owner;
  bool debugs = false;  // See engine::Options. The attempt gets the parameters that the last one had.

  bool picks_rows() const { return !iterations.empty() || !where.empty(); }
  // Whether a loop that reads its inputs again takes only the new values of the rows that are chosen.
  bool refreshes_chosen_rows() const { return refresh && picks_rows(); }
};

}  // namespace rowcall::service
