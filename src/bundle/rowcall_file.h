#pragma once

#include <functional>
#include <optional>

#include "base/files.h"
#include "model/report.h"

// rowcall.yml, which holds the settings that Databricks lacks.
namespace rowcall::bundle {

fs::path rowcall_file(const fs::path& folder);

// Passes the folder's file to `read`, if it has one that can be parsed. Gives the first error of the parsing or the
// reading, which shows no URL.
std::optional<Problem> read_rowcall_file(const fs::path& folder,
                                         const std::function<void(model::Node& root, model::Report& report)>& read);
// Reports the targets for which the folder's file has settings, and that are not among the bundle's.
void check_targets(const fs::path& folder, const std::vector<std::string>& targets, model::Report& report);

}  // namespace rowcall::bundle
