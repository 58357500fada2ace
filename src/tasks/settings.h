#pragma once

#include "base/json.h"
#include "tasks/context.h"
#include "tasks/pasting.h"

// An attempt's Spark settings, as its code sees them. Everything here throws Error.
namespace rowcall::tasks {

// For a worker's "setting." requests, which are those of spark.conf.
Json answer_for_settings(std::string_view kind, const nlohmann::json& request, Context& context);

// Fills in ${name} in SQL that the user wrote. A cell takes a widget before a setting of its name, and Python the
// setting. On a cluster, settings are left to Spark.
enum class WrittenIn { sql_cell, python };
std::string paste_values(std::string_view text, const Place& origin, WrittenIn written_in, Context& context);

}  // namespace rowcall::tasks
