// The Jobs API's jobs.
#include <algorithm>

#include <fmt/format.h>

#include "api/job_settings.h"
#include "api/routes.h"
#include "api/run_requests.h"
#include "service/views/job_view.h"

namespace rowcall::api {
namespace {

service::JobRecord requested_job(const Call& call) { return saved_job(call.site, call.input["job_id"].integer()); }

void save(const Call& call, const service::SavedJobs::Edit& edit, service::JobRecord job, const std::string& settings) {
  check_may_define(call, job, settings);
  std::vector<Problem> problems =
      call.site.finder(call.actor).check_settings({job.id, job.key, settings, job.origin.folder}, {}).problems;
  std::erase_if(problems, [](const Problem& problem) { return problem.code == "NO_TASKS"; });  // They may come later.
  if (std::ranges::count(problems, Severity::error, &Problem::severity) > 0)
    throw service::InvalidJob(name_fields(std::move(problems), settings));
  const Json name = parse_json(settings).value("name", Json("Untitled"));
  job.name = name.is_string() ? name.get<std::string>() : name.dump();
  job.kind = service::JobKind::settings;
  job.origin = {.folder = job.origin.folder, .target = job.origin.target};
  job.definition_id = 0;
  job.settings = settings;
  edit.save(call.actor, {job}, {}, now_ms());
}

Json job_json(const Call& call, const service::Reading& reading, const service::JobView& job, bool with_tasks) {
  const service::Guarded object = service::job_object(job.id);
  const service::Permission level = service::level_of(reading, call.actor, object);
  Json json{{"job_id", job.id},
            {"creator_user_name", call.name_of(service::job_owner(reading, job.id))},
            {"run_as_user_name", call.name_of(service::job_identity(reading, *call.actor.team, job.id, job.settings))},
            {"created_time", job.create_time},
            {"updated_time", job.update_time},
            {"source", job.source_name()},
            {"settings", shown_settings(job.settings, with_tasks)}};
  if (level != service::Permission::none) json["permission_level"] = service::level_name(object.kind, level);
  json.update(job.trigger_json());
  return json;
}

Response create_job(const Call& call) {
  const auto edit = call.site.service.jobs().edit();
  const model::JobId id = service::new_job_id();
  save(call, edit, {id}, to_json(call.input.object()));
  return Json{{"job_id", id}};
}

Response get_job(const Call& call) {
  const model::JobId id = call.input["job_id"].integer();
  Json json;
  call.site.readers.read([&](const service::Reading& reading) { json = job_json(call, reading, {reading, id}, true); });
  return json;
}

std::string key_of(const service::JobRecord& job) { return fmt::format("{} {}", job.create_time, job.id); }

Response list_jobs(const Call& call) {
  const KeyedPage page(call.input, call.input["limit"].maybe_integer(1, 100).value_or(20));
  service::JobFilter filter{.limit = page.size + 1};
  if (page.after.empty()) {
    filter.offset = call.input["offset"].maybe_integer().value_or(0);
  } else {
    const std::vector<std::string> parts = split(page.after, ' ');
    const auto time = parse_integer(parts.front());
    const auto id = parse_integer(parts.back());
    if (parts.size() != 2 || !time || !id) throw call.input["page_token"].refuse("is not one that this route gave");
    filter.after = {*time, *id};
  }
  if (call.input["name"]) filter.name = call.input["name"].text();
  const bool with_tasks = call.input["expand_tasks"].flag();
  std::vector<std::pair<std::string, Json>> jobs;
  service::JobPage found;
  call.site.readers.read([&](const service::Reading& reading) {
    filter.among = service::visible_jobs(reading, call.actor);
    found = service::find_jobs(reading, filter, page.size);
    jobs.reserve(found.jobs.size());
    for (const service::JobView& job : found.jobs)
      jobs.emplace_back(key_of(job), job_json(call, reading, job, with_tasks));
  });
  Json json = page.with("jobs", std::move(jobs));
  if (const auto& start = found.previous)
    json["prev_page_token"] = KeyedPage::token_of(key_of({.id = start->second, .create_time = start->first}));
  return json;
}

Response reset_job(const Call& call) {
  const auto edit = call.site.service.jobs().edit();
  save(call, edit, requested_job(call), to_json(call.input["new_settings"].object()));
  return done();
}

Response update_job(const Call& call) {
  const auto edit = call.site.service.jobs().edit();
  const service::JobRecord job = requested_job(call);
  save(call, edit, job,
       updated_settings(job.settings, call.input["new_settings"], call.input["fields_to_remove"].texts()));
  return done();
}

// As on Databricks, its runs are cancelled. Unlike there, their history stays.
Response delete_job(const Call& call) {
  const auto edit = call.site.service.jobs().edit();
  const model::JobId id = requested_job(call).id;
  edit.save(call.actor, {}, {id}, now_ms());
  cancel_runs(call, {.job_id = id, .has_ended = false});
  return done();
}

}  // namespace

Routes job_routes() {
  return {{"POST", "/api/2.2/jobs/create", Access::full, create_job},
          {"GET", "/api/2.2/jobs/get", Access::read, get_job},
          {"GET", "/api/2.2/jobs/list", Access::read, list_jobs},
          {"POST", "/api/2.2/jobs/reset", Access::full, reset_job},
          {"POST", "/api/2.2/jobs/update", Access::full, update_job},
          {"POST", "/api/2.2/jobs/delete", Access::full, delete_job}};
}

}  // namespace rowcall::api
