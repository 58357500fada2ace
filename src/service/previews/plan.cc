#include "service/previews/plan.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/graph.h"
#include "engine/rows.h"
#include "service/inputs/portability.h"
#include "service/inputs/upstream.h"

namespace rowcall::service {
namespace {

std::vector<std::string> keys_lacking(std::string_view item, std::vector<std::string> wanted) {
  if (wanted.empty() || !item.starts_with('{')) return wanted;
  for (const auto& [name, value] : engine::columns_of(item)) std::erase(wanted, name);
  return wanted;
}

void plan_loop(PlannedTask& planned, const store::RunRequest& request, Lookups& lookups) {
  const model::Task& body = planned.task->body();
  std::vector<std::string> items = lookups.items(*planned.task);
  planned.rows = std::ssize(items);
  planned.excesses = input_excesses(*planned.task, items, planned.rows);
  items.resize(std::min(planned.rows, request.limit.value_or(planned.rows)));
  const std::vector<std::string> keys = model::input_keys(body);
  const bool has_sql_rows = model::rows_source(planned.task->loop()->inputs).has_value();
  model::Scope scope = lookups.scope(body);
  for (std::string& item : items) {
    scope.input = {item, has_sql_rows};
    PlannedAttempt& attempt = planned.attempts.emplace_back(PlannedAttempt{std::move(item)});
    try {
      attempt.arguments = model::resolve_arguments(scope);
    } catch (const Error& error) {
      if (error.problem().code == unknown_before_run) throw;
      attempt.error = error.problem().message;
      attempt.missing_keys = keys_lacking(*attempt.input, keys);
    }
    if (const auto excess = argument_excess(body, attempt.arguments)) {
      planned.excesses.push_back(fmt::format("Row {}: {}", planned.attempts.size() - 1, *excess));
    }
  }
}

}  // namespace

std::vector<PlannedTask> plan(const JobVersion& version, const store::RunRequest& request, Lookups& lookups,
                              Millis now) {
  const model::Job& job = version.job();
  const std::vector<bool> selected = engine::Graph(job).select(request.only);
  lookups.project = {version.origin.folder, version.origin.target};
  lookups.strict = request.strict;
  lookups.run = run_facts(job, {.request = request, .state = {.start_time = now}}, lookups);
  std::vector<PlannedTask> tasks;
  for (std::size_t position = 0; position < job.tasks.size(); ++position) {
    const model::Task& task = job.tasks[position];
    if (!selected[position] || task.disabled) continue;
    PlannedTask& planned = tasks.emplace_back(PlannedTask{&task});
    try {
      if (task.loop() != nullptr) {
        plan_loop(planned, request, lookups);
      } else {
        planned.attempts.push_back({.arguments = model::resolve_arguments(lookups.scope(task))});
      }
    } catch (const Error& error) {
      if (error.problem().code == "CANCELED") throw;
      planned.attempts.clear();
      if (error.problem().code == unknown_before_run) {
        planned.unknown = error.problem().message;
      } else {
        planned.error = error.problem();
      }
    }
  }
  return tasks;
}

}  // namespace rowcall::service
