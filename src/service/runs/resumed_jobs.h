#pragma once

#include "model/job.h"
#include "store/store.h"

namespace rowcall::service {

// The jobs that a stored run goes on with. One of format 1 began without its clusters, and nothing can change it now,
// so it goes on without the parts of them that could stop it. The run gets a warning for each.
model::JobSet jobs_to_resume(store::Store& store, const store::RunRecord& run);

}  // namespace rowcall::service
