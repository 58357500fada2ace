#pragma once

#include <optional>

#include "cli/console.h"
#include "cli/invocation.h"
#include "service/home.h"

namespace rowcall::cli {

// Has the home's owner carry out the command, and gives its exit status. Nothing if no owner took it, because one
// is just coming or going. Throws Error if the owner dies meanwhile.
std::optional<int> visit_owner(const service::Home& home, const Invocation& invocation, Console& console);

}  // namespace rowcall::cli
