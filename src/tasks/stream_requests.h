#pragma once

#include "base/json.h"
#include "tasks/context.h"

// What python/rowcall_worker/spark/streaming asks of the owner.
namespace rowcall::tasks {

Json answer_for_streams(std::string_view kind, const nlohmann::json& request, Context& context,
                        const std::stop_token& stop);
// For every request, since each stream has a session of its own.
void enter_callers_stream(const nlohmann::json& request, Context& context);

}  // namespace rowcall::tasks
