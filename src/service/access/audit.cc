#include "service/access/audit.h"

#include "service/home/log.h"
#include "store/store.h"

namespace rowcall::service {

void audit(OwnedHome& owner, const std::vector<AuditEntry>& entries) try {
  owner.write([&](store::Store& store) {
    for (const AuditEntry& entry : entries) store.add_to_audit(entry, now_ms());
  });
} catch (const std::exception& failure) {
  log(Level::error, "audit_failed", {{"action", entries.front().action}, {"error", summarize(problem_of(failure))}});
}

}  // namespace rowcall::service
