#pragma once

#include "cli/context.h"

namespace rowcall::cli {

// Runs the job, and again after each save, until Ctrl-C. In between it holds no home. Gives the last run's exit status.
int watch_job(const Context& context);

}  // namespace rowcall::cli
