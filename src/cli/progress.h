#pragma once

#include <vector>

#include "cli/context.h"

namespace rowcall::cli {

// Waits for the runs to end, with live progress on a terminal. Ctrl-C cancels them.
void await_runs(const Context& context, const std::vector<service::Id>& run_ids);

}  // namespace rowcall::cli
