#pragma once

#include <stop_token>
#include <vector>

#include "service/saved/saved_jobs.h"

namespace rowcall::service {

// Puts the markets and segments examples into the home: their tables, their notebooks in /Workspace/Examples, their
// SQL as saved queries, and their jobs, whose ids it gives. If any of those names is taken it throws UsageError and
// changes nothing.
std::vector<model::JobId> load_examples(const Home& home, warehouse::Warehouse& warehouse, SavedJobs& jobs,
                                        const fs::path& folder, const std::stop_token& stop);

}  // namespace rowcall::service
