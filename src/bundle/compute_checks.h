#pragma once

#include "base/files.h"
#include "model/job.h"
#include "model/report.h"

namespace rowcall::bundle {

// Whether the rowcall.yml of the folder, or of the home, names any.
bool has_clusters(const fs::path& folder, const fs::path& home);

// Reports what the tasks' clusters set and Rowcall cannot follow. Where rowcall.yml has a Spark cluster, which may
// follow it, a setting is only a warning, and fails the attempts that run on the embedded warehouse.
void check_compute(const model::JobSet& jobs, const fs::path& folder, const fs::path& home, model::Report& report);

}  // namespace rowcall::bundle
