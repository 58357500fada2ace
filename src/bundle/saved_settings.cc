#include "bundle/saved_settings.h"

#include <fmt/format.h>

#include "bundle/code_checks.h"
#include "bundle/compute_checks.h"
#include "bundle/destinations.h"
#include "bundle/job_surroundings.h"
#include "bundle/loop_policies.h"
#include "bundle/manifest.h"
#include "bundle/sql_checks.h"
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
    Layout layout{.folder = saved.folder, .tolerates_missing = saved.tolerates_missing};
    if (const std::optional<Manifest> manifest = Manifest::find(saved.folder)) {  // It was deployed, and then changed.
      manifest->fill_in_paths(settings);
      layout = {saved.folder, true, manifest->files_folder, manifest->deployed_path, manifest->artifacts};
    }
    JobSurroundings surroundings(std::move(layout), home, report);
    const auto job = std::make_shared<model::Job>(model::read_job(settings, surroundings, report));
    job->id = saved.id;
    job->key = saved.key.empty() ? job->name : saved.key;
    LoopPolicies(saved.folder, documents, report).apply(*job);
    loaded.jobs[saved.id] = job;
    check_code(loaded.jobs, request, documents, report);
    check_sql(loaded.jobs, Severity::warning, report);
    check_compute(loaded.jobs, saved.folder, home.home_folder(), report);
    check_destinations(loaded.jobs, saved.folder, home.home_folder(), report);
    for (model::Task& task : job->tasks) place_by_key(task);
  } catch (const Error& error) {
    report.add(error.problem());
  }
  loaded.problems = report.problems();
  if (report.has_errors()) loaded.jobs.clear();
  return loaded;
}

}  // namespace rowcall::bundle
