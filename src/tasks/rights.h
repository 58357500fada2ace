#pragma once

#include "base/locations.h"
#include "tasks/context.h"

// What an attempt may do outside the warehouse, which checks its own grants. Each of these throws Error.
namespace rowcall::tasks {

inline constexpr std::string_view using_a_cluster = "use a cluster, where Rowcall's grants do not hold";

// `what` completes "Only an administrator may".
void require_admin(Context& context, std::string_view what);
void check_may_read_secrets(const Context& context, const std::string& scope);
void check_may_use_files(Context& context, const Address& address, Locations::Use use);

// Before anything of the attempt runs.
void check_may_start(Context& context);

}  // namespace rowcall::tasks
