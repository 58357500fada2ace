#pragma once

#include "base/team.h"
#include "service/storage/owned_home.h"

namespace rowcall::service {

// For what has happened outside the run store, and so cannot be taken back: a failure is only logged.
void audit(OwnedHome& owner, const std::vector<AuditEntry>& entries);

}  // namespace rowcall::service
