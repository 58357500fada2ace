// Rowcall's own routes for trying things: validate, plan, a repair of chosen rows, and an undo.
#include <algorithm>

#include "api/job_settings.h"
#include "api/run_requests.h"
#include "service/previews/preview_views.h"
#include "service/previews/undo.h"

namespace rowcall::api {
namespace {

// The settings as if they were saved: over the job that `edit_of` names, whose folder their paths start at.
service::JobRecord unsaved_job(const Call& call) {
  service::JobRecord job{service::new_job_id()};
  if (const auto id = call.input["edit_of"].maybe_integer()) job = saved_job(call.site, *id);
  std::string settings = to_json(call.input["settings"].object());
  check_may_define(call, job, settings);
  job.kind = service::JobKind::settings;
  job.origin = {.folder = job.origin.folder, .target = job.origin.target};
  job.settings = std::move(settings);
  return job;
}

Response validate(const Call& call) {
  const service::JobRecord job = unsaved_job(call);
  const bundle::Request request{.parameters = parameters_of(call.input), .strict = call.input["strict"].flag()};
  const std::vector<Problem> problems =
      call.site.finder(call.actor).check_settings({job.id, job.key, job.settings, job.origin.folder}, request).problems;
  return Json{{"valid", std::ranges::count(problems, Severity::error, &Problem::severity) == 0},
              {"problems", raw_json(service::problems_json(name_fields(problems, job.settings)))}};
}

service::Lookups lookups_for(Site& site, const service::JobVersion& version, service::WarehouseChoice choice = {}) {
  return {site.service.home(), site.service.runners(),   version, std::move(choice),
          site.caller,         site.stopping.get_token()};
}

Response plan(const Call& call) {
  const Input& input = call.input;
  if (static_cast<bool>(input["job_id"]) == static_cast<bool>(input["settings"]))
    throw invalid("give either 'job_id' or 'settings'");
  service::RunRequest request = run_request_of(call);
  request.limit = request.limit.value_or(1000);
  service::JobVersion version;
  if (input["job_id"]) {
    version = saved_version(call.site, input["job_id"].integer(), request.parameters);
  } else {
    const service::JobRecord job = unsaved_job(call);
    try {
      version = call.site.finder(call.actor).load_saved(job, {.parameters = request.parameters});
    } catch (const service::InvalidJob& invalid) {
      throw service::InvalidJob(name_fields(invalid.problems(), job.settings));
    }
    version.warnings = name_fields(version.warnings, job.settings);
  }
  service::Lookups lookups = lookups_for(call.site, version);
  return json_response(service::plan_json(version, service::plan(version, request, lookups, now_ms())));
}

Response repair(const Call& call) {
  const Input& input = call.input;
  service::RepairRequest request{.tasks = input["tasks"].texts(),
                                 .where = input["where"].texts(),
                                 .only_failed = input["failed"].flag(),
                                 .refresh = input["refresh"].flag(),
                                 .parameters = parameters_of(input),
                                 .concurrency = input["concurrency"].maybe_integer(1, limits::loop_concurrency),
                                 .task_parameters = task_parameters_of(input),
                                 .asked_by = call.actor.id};
  for (const Input& index : input["iterations"].elements()) request.iterations.push_back(index.integer());
  // An empty selection must not turn into everything.
  if (input["iterations"] && request.iterations.empty()) throw input["iterations"].refuse("is empty");
  const bool is_dry = input["dry_run"].flag();
  const service::RunRecord run = call.site.service.runs().repairable(call.path_id("run_id"));
  const service::JobVersion version = call.site.finder().current_version(run, request.parameters);
  if (!is_dry) {
    const bool has_begun = call.site.service.runs().repair(run.id, version, request, call.site.caller);
    return Json{
        {"run_id", run.id}, {"dry_run", false}, {"repair_id", has_begun ? Json(run.state.repair_count + 1) : Json()}};
  }
  service::Lookups lookups = lookups_for(call.site, version, run.request.warehouse);
  std::vector<service::TaskPreview> tasks;
  // A lookup may be slow, so this takes no shared reader.
  service::read_home(call.site.service.home(), [&](const service::Reading& reading) {
    tasks = service::preview_repair(reading, run, version, request, lookups);
  });
  return json_response(service::repair_preview_json(run.id, tasks));
}

Response undo(const Call& call) {
  const Input& input = call.input;
  service::UndoRequest request{.run_id = call.path_id("run_id"), .iteration = input["iteration"].maybe_integer()};
  if (input["task"]) request.task_key = input["task"].text();
  const bool is_dry = input["dry_run"].flag();
  std::optional<service::Undo> undo;
  service::read_home(call.site.service.home(),
                     [&](const service::Reading& reading) { undo.emplace(reading, request); });
  warehouse::Warehouse& warehouse = call.site.service.warehouse();
  const auto tables = undo->preview(warehouse, call.site.stopping.get_token());
  try {
    if (!is_dry && !tables.empty()) undo->carry_out(warehouse, call.site.stopping.get_token());
  } catch (const Error& error) {
    if (error.problem().code != "UNDO_CONFLICT") throw;
    throw UsageError(error.problem());
  }
  Json json = undo->json(tables, is_dry);
  if (!is_dry && !tables.empty()) audit_run(call, "run.undo", request.run_id, to_text(json));
  return json;
}

Response resume(const Call& call) {
  const service::Id run_id = call.path_id("run_id");
  call.site.service.runs().resume(call.site.caller, run_id);
  call.site.service.runs().wait(run_id, 0);  // Throws if it could not be taken up.
  audit_run(call, "run.resume", run_id);
  return done();
}

}  // namespace

Routes preview_routes() {
  return {{"POST", own("/validate"), Access::full, validate},
          {"POST", own("/plan"), Access::full, plan},
          {"POST", own("/runs/{run_id}/repair"), Access::full, repair},
          {"POST", own("/runs/{run_id}/undo"), Access::full, undo},
          {"POST", own("/runs/{run_id}/resume"), Access::full, resume}};
}

}  // namespace rowcall::api
