#pragma once

#include <string>
#include <vector>

#include "api/input.h"
#include "bundle/saved_settings.h"

// A job's settings as they come and go in requests.
namespace rowcall::api {

// Changes each problem that lies in the settings to name its field, such as tasks[1].sql_task, in place of a file.
std::vector<Problem> name_fields(std::vector<Problem> problems, const std::string& settings);

// What jobs/update does: a given field replaces the old one, but tasks and clusters merge by key.
std::string updated_settings(const std::string& settings, const Input& changes,
                             const std::vector<std::string>& removals);

// Gives each value the type that Databricks answers with. Airflow writes numbers as text, and YAML text as numbers,
// while a client with types fails on either.
void give_api_types(Json& settings);

// With those types, and the defaults that Databricks fills in.
Json shown_settings(const std::string& settings, bool with_tasks);

}  // namespace rowcall::api
