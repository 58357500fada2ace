#pragma once

#include <memory>

#include "base/sandbox.h"
#include "tasks/context.h"
#include "tasks/facilities.h"

namespace rowcall::tasks {

// The limits of an attempt's Python, when it runs as no administrator. The owner believes nothing that such a process
// says, and opens no file by a path that it could have turned into a link.
struct Confinement {
  // For a file that the owner is to read on the attempt's behalf.
  bool holds_code(const fs::path& file) const;
  bool holds_library(const fs::path& file) const;
  bool has_volume(const fs::path& file) const;

  Sandbox sandbox;
  std::vector<fs::path> code;
  std::vector<fs::path> volumes;
  bool writes_volumes = false;
  fs::path kept_folder;       // In the place of the run's, which the owner uses too.
  fs::path libraries_folder;  // The principal's own, since an installation can run any code.
  std::int64_t run_id = 0;
  std::string task_key;  // Only the iterations of one task share a sandbox.
};

// Null if the attempt needs none. Throws Error if it does, and cannot have one.
std::shared_ptr<const Confinement> confinement_for(Context& context, const Facilities& facilities);

}  // namespace rowcall::tasks
