#include "warehouse/audit_trail.h"

#include "warehouse/receipt_book.h"

namespace rowcall::warehouse {

void AuditTrail::note_commit(const sql::Plan& plan) {
  if (plan.audit) return entries_.push_back(*plan.audit);
  if (options_.origin.job_run_id != 0 || storage_.actor(options_.principal).team->is_one_person()) return;
  const char* action =
      !plan.commits.empty() || plan.dropped.size() + plan.saved.size() == 0 ? "table.write" : "catalog.change";
  entries_.push_back(
      {options_.principal, action, target_of(plan), plan.commits.empty() ? "" : plan.commits[0].operation});
}

void AuditTrail::note_failure(const Problem& problem) {
  if (is_denial(problem.code) && !storage_.actor(options_.principal).is_admin())
    entries_.push_back({options_.principal, "statement", place(), problem.message, true});
}

std::string AuditTrail::place() const {
  return options_.origin.job_run_id == 0 ? "" : "run " + std::to_string(options_.origin.job_run_id);
}

}  // namespace rowcall::warehouse
