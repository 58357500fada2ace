#pragma once

#include "service/jobs/job_versions.h"
#include "service/testing/dice.h"

namespace rowcall::service::testing {

// Job 1, which may call job 2, which may call job 3. Any of them succeeds if all its attempts do.
JobVersion random_jobs(Dice& dice);

}  // namespace rowcall::service::testing
