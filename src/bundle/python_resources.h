#pragma once

#include <string>
#include <string_view>

#include "bundle/configuration.h"
#include "bundle/load.h"

// The resources that a bundle defines or changes in Python, through Databricks' package databricks-bundles.
namespace rowcall::bundle {

// Beside a deployed copy's databricks.yml, with what the code gave. The server never runs it.
inline constexpr std::string_view python_results_file = ".rowcall-python.json";

bool has_python(const Configuration& configuration);

// Runs the code, and puts what it gives in the configuration, whose target and variables are settled. Gives that as
// JSON too. Throws Error.
std::string apply_python(Configuration& configuration, const Request& request, HomeObjects& home, Documents& documents,
                         model::Report& report);

}  // namespace rowcall::bundle
