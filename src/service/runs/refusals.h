#pragma once

#include <optional>

#include "store/store.h"

namespace rowcall::service {

// One that failed a task in the run's latest pass.
std::optional<Problem> refusal_in(store::Store& store, const store::RunRecord& run);

}  // namespace rowcall::service
