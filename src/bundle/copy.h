#pragma once

#include <cstdint>

#include "bundle/load.h"
#include "bundle/manifest.h"

namespace rowcall::bundle {

struct Copy {
  Manifest manifest;
  fs::path bundle_folder;  // Of its databricks.yml.
  fs::path original_top;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

// Copies what Databricks would upload of a loaded bundle, with its settings files and local libraries, into a new
// folder, and waits until that is on disk. Nothing inside `home` is taken. Throws Error.
Copy copy_bundle(const Loaded& bundle, const fs::path& target, const fs::path& home);

}  // namespace rowcall::bundle
