#include "bundle/saved_settings.h"

#include <fmt/format.h>

#include "bundle/code_checks.h"
#include "bundle/job_surroundings.h"
#include "bundle/loop_policies.h"
#include "model/document_builder.h"

namespace rowcall::bundle {
namespace {

// A line and column in text that the user never sees would not help with a failed run.
void place_by_key(model::Task& task) {
  task.place = {fmt::format("task '{}'", task.key)};
  if (auto* sql = std::get_if<model::SqlTask>(&task.action);
      sql != nullptr && sql->code.origin.file == settings_source) {
    sql->code.origin = {task.place.file, 1, 1};
  } else if (auto* lack = std::get_if<model::UnsupportedTask>(&task.action)) {
    lack->reason.place = task.place;
    lack->reason.excerpt.clear();
  } else if (auto* loop = std::get_if<model::ForEachTask>(&task.action)) {
    model::Task nested = *loop->task;
    place_by_key(nested);
    loop->task = std::make_shared<model::Task>(std::move(nested));
  }
}

}  // namespace

Loaded load_settings(const SavedSettings& saved, const Request& request, HomeObjects& home) {
  model::Report report(request.strict);
  Documents documents(report);
  Loaded loaded{.chosen = saved.id};
  try {
    const model::Source source(std::string(settings_source), saved.json);
    model::Node settings = model::read_json(source, report);
    JobSurroundings surroundings({.folder = saved.folder, .tolerates_missing = saved.tolerates_missing}, home, report);
    const auto job = std::make_shared<model::Job>(model::read_job(settings, surroundings, report));
    job->id = saved.id;
    job->key = saved.key.empty() ? job->name : saved.key;
    LoopPolicies(saved.folder, documents, report).apply(*job);
    loaded.jobs[saved.id] = job;
    check_code(loaded.jobs, request, documents, report);
    for (model::Task& task : job->tasks) place_by_key(task);
  } catch (const Error& error) {
    report.add(error.problem());
  }
  loaded.problems = report.problems();
  if (report.has_errors()) loaded.jobs.clear();
  return loaded;
}

}  // namespace rowcall::bundle
