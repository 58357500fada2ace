#pragma once

#include "cli/context.h"
#include "service/views/run_view.h"

namespace rowcall::cli {

// A run for people: its tasks, each loop's iterations, results and errors, and what to do next.
void print_run(const Context& context, const service::RunView& run);

// Tells of the interrupted runs, on standard error.
void note_interrupted_runs(const Context& context, const service::Reading& reading);

}  // namespace rowcall::cli
