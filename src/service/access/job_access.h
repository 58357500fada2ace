#pragma once

#include <string>

#include "service/access/permissions.h"

// What a job's settings say of principals. `settings` is always JSON, as the Jobs API writes it.
namespace rowcall::service {

PrincipalId job_owner(const Reading& reading, model::JobId id);

// As whom the job runs: its `run_as` if that is known here, or else `otherwise`, which by default is its owner.
PrincipalId job_identity(const Reading& reading, const Team& team, model::JobId id, const std::string& settings,
                         std::optional<PrincipalId> otherwise = std::nullopt);

// Throws UsageError PERMISSION_DENIED unless the actor may give the job these settings, or submit them. `before` is
// empty for a job that is new. Permission::manage on an existing one is checked too.
void check_may_define(const Reading& reading, const Actor& actor, model::JobId id, const std::string& settings,
                      const std::string& before = "");

// Inside a transaction. Gives the job the `permissions` or `access_control_list` of its settings, if it has
// either, or had one `before`.
// A new job belongs to `by` unless those name an owner.
void apply_job_permissions(store::Store& store, const Actor& by, model::JobId id, const std::string& settings,
                           const std::string& before = "");

// One sentence that names those which are unknown here, of the settings and the other `names`, if there are any.
std::optional<std::string> unknown_principals(const Team& team, const std::vector<std::string>& settings,
                                              std::set<std::string> names = {});

// The least statements that would let the principal do what the run and its children did.
std::vector<std::string> grants_needed(const Reading& reading, Id run_id, const std::string& principal);

}  // namespace rowcall::service
