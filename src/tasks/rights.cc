#include "tasks/rights.h"

#include <fmt/format.h>

#include "tasks/notebook_cells.h"

namespace rowcall::tasks {

void require_admin(Context& context, std::string_view what) {
  const Actor& actor = context.attempt.actor;
  context.outcome.needs.insert({std::string(Need::admin), std::string(what)});
  if (actor.is_admin()) return;
  throw Error(permission_denied,
              fmt::format("The run acts as {}. {}", actor.name(), only_for_admins(what).problem().message));
}

void check_may_read_secrets(Context& context, const std::string& scope) {
  if (context.attempt.check_may_read_secrets) return context.attempt.check_may_read_secrets(scope);
  require_admin(context, "read a secret outside a run");
}

void check_may_start(Context& context) {
  const Attempt& attempt = context.attempt;
  if (!attempt.actor.is_active())
    throw Error(permission_denied, fmt::format("The run acts as {}, who is not active.", attempt.actor.name()));
  if (attempt.cluster) require_admin(context, using_a_cluster);
  if (!attempt.task->compute.variable_files.empty()) require_admin(context, "read a file of environment variables");
  // No cell may have had an effect by the time that Python is refused.
  const auto* notebook = std::get_if<model::NotebookTask>(&attempt.task->action);
  if (!attempt.actor.is_admin() && notebook != nullptr && !python_source(*notebook).empty())
    require_admin(context, running_python);
}

}  // namespace rowcall::tasks
