#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace rowcall::service {

// Which of a loop's iterations, and in what order.
struct IterationQuery {
  std::vector<std::string> states;  // Empty for any.
  std::vector<std::string> where;
  std::string text;  // To be found in the row's values or the error, in any case.
  std::string sort;  // state, start_time, duration, attempts or input.COLUMN; empty for input order.
  bool descending = false;

  bool operator==(const IterationQuery&) const = default;
};

// In capitals. Throws UsageError for a state that no iteration is ever in.
std::vector<std::string> iteration_states(const std::vector<std::string>& given);

// Reads every iteration once. Throws UsageError for an unknown column or order.
std::vector<store::Index> search_iterations(store::Store& store, const store::TaskRecord& loop,
                                            const IterationQuery& query);

}  // namespace rowcall::service
