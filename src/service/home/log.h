#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace rowcall::service {

enum class Level { info, warning, error };

// One JSON object on one line of standard error: time, level, event and the fields. For the server, from any thread.
void log(Level level, std::string_view event, const Json& fields = Json::object());
// From now on the JSON of each field passes through `filter`, unless that is empty. Only a server sets one, so
// without it all but errors are left out: a command's terminal is no place for the requests of its tasks.
void filter_log(std::function<std::string(std::string_view json)> filter);

}  // namespace rowcall::service
