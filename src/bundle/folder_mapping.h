#pragma once

#include "base/location_settings.h"
#include "bundle/documents.h"

// What rowcall.yml says under `volumes` and `locations`.
namespace rowcall::bundle {

// From the root of the rowcall.yml in the project's folder, at which relative paths start. It checks every target.
FolderMapping read_folder_mapping(model::Node& root, const Project& project, model::Report& report);
// Of the project's rowcall.yml, and then of the home's. Throws Error if one is wrong about a volume or a location.
FolderMapping folder_mapping_of(const Project& project, const fs::path& home);

}  // namespace rowcall::bundle
