#pragma once

#include "base/location_settings.h"
#include "model/report.h"

// The key `databases` of rowcall.yml.
namespace rowcall::bundle {

// The target's entries come before the file's own.
DatabaseMapping read_database_mapping(model::Node& root, const Project& project, model::Report& report);
// Of the project's file and the home's. Throws Error.
DatabaseMapping database_mapping_of(const Project& project, const fs::path& home);

}  // namespace rowcall::bundle
