#pragma once

#include "tasks/context.h"

// What an attempt may do outside the warehouse, which checks its own grants.
namespace rowcall::tasks {

// Throws Error unless it runs as an administrator. `what` completes "Only an administrator may".
void require_admin(Context& context, std::string_view what);

// Before anything of the attempt runs. Throws Error.
void check_may_start(Context& context);

}  // namespace rowcall::tasks
