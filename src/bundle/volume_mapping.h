#pragma once

#include "base/volumes.h"
#include "bundle/documents.h"

namespace rowcall::bundle {

// From the `volumes` of the rowcall.yml in the folder, at which relative paths start.
Volumes::Mapping read_volume_mapping(model::Node* settings, const fs::path& folder, model::Report& report);
// Of the rowcall.yml in the folder, which may be empty or relative to the home, and then of the home's.
// Throws Error if one is wrong about a volume.
Volumes::Mapping volume_mapping_of(const fs::path& folder, const fs::path& home);

}  // namespace rowcall::bundle
