#include "tasks/rights.h"

#include <fmt/format.h>

#include "sql/grants.h"

namespace rowcall::tasks {

void require_admin(Context& context, std::string_view what) {
  const Actor& actor = context.attempt.actor;
  context.outcome.needs.insert({std::string(Need::admin), std::string(what)});
  if (actor.is_admin()) return;
  throw Error(permission_denied,
              fmt::format("The run acts as {}. {}", actor.name(), only_for_admins(what).problem().message));
}

void check_may_read_secrets(const Context& context, const std::string& scope) {
  const Attempt& attempt = context.attempt;
  if (attempt.actor.is_admin() || attempt.permissions.may_read_secrets(scope)) return;
  throw Error(permission_denied,
              fmt::format("User {} does not have READ on secret scope {}.", attempt.actor.name(), printable(scope)));
}

void check_may_use_files(Context& context, const Address& address, Locations::Use use) {
  const Actor& actor = context.attempt.actor;
  const bool writes = use == Locations::Use::write;
  if (!actor.is_admin())
    return context.warehouse().check_file_access(actor.id, address, writes, &context.outcome.needs);
  // One person's notebook should not have to open the warehouse for this.
  for (const sql::Requirement& each : sql::volume_requirements(address, writes))
    context.outcome.needs.insert(need_of(each));
}

void check_may_start(Context& context) {
  const Attempt& attempt = context.attempt;
  if (!attempt.actor.is_active())
    throw Error(permission_denied, fmt::format("The run acts as {}, who is not active.", attempt.actor.name()));
  if (attempt.cluster) require_admin(context, using_a_cluster);
  if (!attempt.task->compute.variable_files.empty()) require_admin(context, "read a file of environment variables");
}

}  // namespace rowcall::tasks
