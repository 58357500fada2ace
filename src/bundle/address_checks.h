#pragma once

#include "base/location_settings.h"
#include "model/job.h"
#include "model/report.h"

namespace rowcall::bundle {

// Warns once of each bucket or container that the jobs' code or settings name at an address which is not mapped.
void check_addresses(const model::JobSet& jobs, const Project& project, const fs::path& home, model::Report& report);

}  // namespace rowcall::bundle
