#pragma once

#include <string>
#include <vector>

#include "engine/run.h"
#include "model/references.h"
#include "store/store.h"

namespace rowcall::service {

// The items of a loop's inputs, each as JSON. Throws Error if there is no such list.
std::vector<std::string> read_items(const model::Task& loop, const model::Scope& scope);

// How a new reading of a loop's inputs differs from the rows that it has, and what that leaves to run.
struct Reconciled {
  engine::LoopRows rows;
  std::vector<store::RowChange> changes;
};

// Rows keep their indexes: new ones come after the last, and a removed one stays, excluded, with its output.
Reconciled reconcile(store::Store& store, const store::TaskRecord& loop, const model::LoopPolicy& policy,
                     const std::vector<std::string>& items, bool keeps_successes);
// Only the chosen rows get their new values, or go, and no other runs. Throws UsageError if one cannot be found.
Reconciled reconcile_chosen(store::Store& store, const store::TaskRecord& loop, const model::LoopPolicy& policy,
                            const std::vector<std::string>& items, const std::vector<engine::Iteration>& chosen);

}  // namespace rowcall::service
