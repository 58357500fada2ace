#pragma once

#include "base/json.h"
#include "base/locations.h"

namespace rowcall::tasks {

// A call of dbutils.fs with a path in a real store, which Python cannot reach. Each can be repeated. Throws Error.
Json answer_in_store(const nlohmann::json& request, const Locations& locations);

}  // namespace rowcall::tasks
