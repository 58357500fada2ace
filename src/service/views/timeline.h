#pragma once

#include <optional>

#include "base/json.h"
#include "store/store.h"

namespace rowcall::service {

// How many of a loop's attempts ran at each moment of one pass, and which took longest. A repair may come days
// later, so passes do not share an axis. With no pass named, it is the first that ran anything.
Json timeline_json(store::Store& store, const store::TaskRecord& loop, std::optional<int> pass, Millis now);

}  // namespace rowcall::service
