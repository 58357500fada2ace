#pragma once

#include "base/json.h"
#include "tasks/context.h"

namespace rowcall::tasks {

// Answers what `dbutils.fs` asks: where an address leads, and about mounts.
Json answer_for_files(std::string_view kind, const nlohmann::json& request, const LocationSettings& settings,
                      Context& context);

}  // namespace rowcall::tasks
