#include <algorithm>

#include <fmt/format.h>

#include "base/json_text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/run_report.h"

namespace rowcall::cli {
namespace {

enum class Shape { one, list };

// Prints the runs as they ended, and gives the exit status.
int report(const Context& context, const std::vector<service::Id>& run_ids, Shape shape) {
  int status = exit_success;
  context.read([&](const service::Reading& reading) {
    std::vector<std::string> documents;
    for (const service::Id run_id : run_ids) {
      const service::RunView run(reading, run_id);
      if (!engine::succeeded(run.state.state)) status = exit_failure;
      for (const std::string& warning : run.warnings()) context.console.note("warning: " + warning);
      if (context.options.json) {
        documents.push_back(to_text(run.document()));
        if (engine::succeeded(run.state.state)) continue;
        context.console.note(fmt::format("Run {}: {}. {}", run_id, name_of(run.state.state), run.state.message));
      } else {
        if (run_id != run_ids.front()) context.console.out("\n");
        print_run(context, run);
      }
    }
    if (context.options.json)
      context.console.out((shape == Shape::one ? documents.at(0) : json_array(documents)) + "\n");
    note_interrupted_runs(context, reading);
  });
  return status;
}

int see_through(const Context& context, const std::vector<service::Id>& run_ids, Shape shape,
                Attendance* attendance = nullptr) {
  await_runs(context, run_ids, attendance);
  const int status = report(context, run_ids, shape);
  context.console.flush();
  context.service->retention().apply();
  return status;
}

service::RunRequest request_for(const Context& context, const model::Job& job) {
  service::RunRequest request = context.run_request();
  request.inputs = context.options.inputs;
  if (!request.inputs) return request;
  const auto is_named_loop = [&](const model::Task& task) {
    return task.loop() != nullptr && request.only == std::vector{task.key};
  };
  if (std::ranges::none_of(job.tasks, is_named_loop))
    throw UsageError("INVALID_USAGE", "--inputs needs --only with the key of one For each task");
  try {
    model::parse_inputs(*request.inputs);
  } catch (const Error& error) {
    throw UsageError("INVALID_USAGE", "--inputs: " + error.problem().message);
  }
  return request;
}

}  // namespace

void report_warnings(const Context& context, const service::JobVersion& version) {
  for (const Problem& warning : version.warnings) context.console.report(warning);
  std::vector<std::string> declared;
  for (const auto& [name, value] : version.job().parameters) declared.push_back(name);
  for (const auto& [name, value] : context.options.parameters) {
    const auto likely = version.job().parameters.contains(name) ? std::nullopt : closest(name, declared);
    if (!likely) continue;
    context.console.note(
        fmt::format("warning: the job declares no parameter '{}', so '{}' keeps its default", name, *likely));
  }
}

int run_job(const Context& context) {
  const service::JobVersion version = service::JobFinder(context.home).load(context.job_request());
  report_warnings(context, version);
  Attendance attendance(context);
  const service::Id run_id =
      context.service->runs().start(version, request_for(context, version.job()), attendance.caller());
  context.console.note(fmt::format("Started run {} of {}", run_id, printable(version.job().name)));
  return see_through(context, {run_id}, Shape::one, &attendance);
}

int repair_run(const Context& context) {
  const Options& options = context.options;
  const service::RepairRequest request{
      options.tasks,       options.iterations,
      options.where,       options.failed,
      options.refresh,     options.parameters,
      options.concurrency, options.python ? std::optional(context.run_request().python) : std::nullopt};
  const service::RunRecord run = context.service->runs().repairable(options.run_id);
  const service::JobVersion version = service::JobFinder(context.home).current_version(run, options.parameters);
  report_warnings(context, version);
  if (options.dry_run) return preview_repair(context, version, request);
  Attendance attendance(context);
  if (context.service->runs().repair(run.id, version, request, attendance.caller())) {
    context.console.note(fmt::format("Repairing run {} of {}", run.id, printable(run.name)));
  } else {
    context.console.note(
        fmt::format("Run {} has nothing to repair. --task, --iteration and --where rerun what succeeded.", run.id));
  }
  return see_through(context, {run.id}, Shape::one, &attendance);
}

int resume_runs(const Context& context) {
  const auto only = context.options.run_id != 0 ? std::optional(context.options.run_id) : std::nullopt;
  const std::vector<service::Id> run_ids = context.service->runs().resume(context.caller(), only);
  const auto is_overtaken = [](const service::Runs::Interrupted& run) { return run.overtaken_by.has_value(); };
  const bool leaves_some = !only && std::ranges::any_of(context.service->runs().interrupted(), is_overtaken);
  for (const service::Id run_id : run_ids) context.console.note(fmt::format("Resuming run {}", run_id));
  if (run_ids.empty() && !leaves_some)
    context.console.note(only ? fmt::format("Run {} is going.", *only) : "No run was interrupted.");
  const int status = see_through(context, run_ids, Shape::list);
  return leaves_some ? exit_failure : status;
}

int cancel_run(const Context& context) {
  const service::Id run_id = context.options.run_id;
  if (context.service->runs().cancel(run_id, context.caller())) {
    context.console.note(fmt::format("Cancelling run {}", run_id));
  } else {
    context.console.note(fmt::format("Run {} had already ended.", run_id));
  }
  await_runs(context, {run_id});
  report(context, {run_id}, Shape::one);
  return exit_success;
}

}  // namespace rowcall::cli
