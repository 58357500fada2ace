#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/progress.h"

namespace rowcall::cli {
namespace {

void check_has_python(const model::Job& job, const std::string& key) {
  const auto task = std::ranges::find(job.tasks, key, &model::Task::key);
  if (task == job.tasks.end()) return;  // The repair says so.
  const auto& action = task->body().action;
  if (std::holds_alternative<model::SqlTask>(action) || std::holds_alternative<model::ConditionTask>(action)) {
    throw UsageError("NO_PYTHON", fmt::format("'{}' runs no Python, so a debugger has nowhere to stop", key), {},
                     "`rowcall logs` shows its parameters, and `rowcall sql -f FILE --param NAME=VALUE` tries others");
  }
}

int report(const Context& context, const std::string& key, service::Index index) {
  int status = exit_failure;
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, context.options.run_id);
    const service::TaskView task = run.task(key);
    const std::vector<service::AttemptRecord> attempts = task.attempts(index);
    if (attempts.empty() || attempts.back().pass != run.state.repair_count)
      throw Error("NO_SUCH_ATTEMPT", fmt::format("'{}' did not start. {}", key, task.state.message));
    const service::AttemptRecord& attempt = attempts.back();
    if (attempt.state == engine::State::success) status = exit_success;
    std::string text = fmt::format("Attempt {}: {}", attempt.number, name_of(attempt.state));
    if (attempt.error) text += "\n" + attempt.error->text();
    if (!attempt.written.empty()) text += "\nIt had written " + describe(attempt.written);
    if (run.state.state != engine::State::success)
      text += "\nRerun what did not succeed: " + context.suggest(fmt::format("repair {}", run.id));
    answer(context, raw_json(task.attempt_json(attempt, task.output_of(attempt))), text);
  });
  return status;
}

}  // namespace

// It is a repair, so that the run knows what the attempt has done, and nothing does that a second time.
int debug_attempt(const Context& context) {
  const Options& options = context.options;
  const service::RunRecord run = context.service->runs().repairable(options.run_id);
  service::RepairRequest request{.parameters = run.request.repair_parameters,
                                 .python = options.python ? std::optional(context.run_request().python) : std::nullopt,
                                 .debugs = true};
  service::Index index = engine::whole_task;
  context.read([&](const service::Reading& reading) {
    const service::TaskView task = service::RunView(reading, run.id).task(options.tasks.at(0));
    request.tasks = {task.key};
    index = chosen_iteration(context, task);
  });
  if (index != engine::whole_task) request.iterations = {index};
  const service::JobVersion version = service::JobFinder(context.home).current_version(run, request.parameters);
  check_has_python(version.job(), request.tasks.front());
  report_warnings(context, version);
  Attendance attendance(context, {true, options.debug_port});
  context.service->runs().repair(run.id, version, request, attendance.caller());
  await_runs(context, {run.id}, &attendance);
  return report(context, request.tasks.front(), index);
}

}  // namespace rowcall::cli
