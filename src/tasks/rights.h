#pragma once

#include "tasks/context.h"

// What an attempt may do outside the warehouse, which checks its own grants.
namespace rowcall::tasks {

inline constexpr std::string_view running_python = "run Python, which Rowcall does not confine";
inline constexpr std::string_view using_a_cluster = "use a cluster, where Rowcall's grants do not hold";

// Throws Error unless it runs as an administrator. `what` completes "Only an administrator may".
void require_admin(Context& context, std::string_view what);

// Throws Error.
void check_may_read_secrets(Context& context, const std::string& scope);

// Before anything of the attempt runs. Throws Error.
void check_may_start(Context& context);

}  // namespace rowcall::tasks
