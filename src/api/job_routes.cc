// The Jobs API's jobs.
#include <algorithm>

#include <fmt/format.h>

#include "api/job_settings.h"
#include "api/routes.h"
#include "service/saved/saved_jobs.h"
#include "service/storage/existing.h"

namespace rowcall::api {
namespace {

store::JobRecord requested_job(const Call& call) {
  const model::JobId id = call.input["job_id"].integer();
  store::JobRecord job;
  call.site.read([&](store::Store& store) { job = service::existing_job(store, id); });
  return job;
}

void save(Site& site, store::JobRecord job, const std::string& settings) {
  std::vector<Problem> problems =
      site.finder().check_settings({job.id, job.key, settings, job.origin.folder}, {}).problems;
  std::erase_if(problems, [](const Problem& problem) { return problem.code == "NO_TASKS"; });  // They may come later.
  if (std::ranges::count(problems, Severity::error, &Problem::severity) > 0)
    throw service::InvalidJob(name_fields(std::move(problems), settings));
  const Json name = parse_json(settings).value("name", Json("Untitled"));
  job.name = name.is_string() ? name.get<std::string>() : name.dump();
  job.kind = store::JobKind::settings;
  job.origin = {.folder = job.origin.folder, .target = job.origin.target};
  job.definition_id = 0;
  job.settings = settings;
  service::save_jobs(site.service, {job}, {}, now_ms());
}

Json job_json(const Call& call, store::Store& store, const store::JobRecord& job, bool with_tasks) {
  Json json{{"job_id", job.id},
            {"creator_user_name", call.site.user_name},
            {"run_as_user_name", call.site.user_name},
            {"created_time", job.create_time},
            {"updated_time", job.update_time},
            {"source", service::source_name(job.kind)},
            {"settings", shown_settings(job.settings, with_tasks)}};
  json.update(service::trigger_status(store, job.id).json());
  return json;
}

Response create_job(const Call& call) {
  const std::scoped_lock editing(call.site.service.job_edits);
  const model::JobId id = service::new_job_id();
  save(call.site, {id}, to_json(call.input.object()));
  return Json{{"job_id", id}};
}

Response get_job(const Call& call) {
  const model::JobId id = call.input["job_id"].integer();
  Json json;
  call.site.read([&](store::Store& store) { json = job_json(call, store, service::existing_job(store, id), true); });
  return json;
}

std::string key_of(const store::JobRecord& job) { return fmt::format("{} {}", job.create_time, job.id); }

Response list_jobs(const Call& call) {
  const KeyedPage page(call.input, call.input["limit"].maybe_integer(1, 100).value_or(20));
  store::JobFilter filter{.limit = page.size + 1};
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
  std::optional<std::string> previous;
  call.site.read([&](store::Store& store) {
    const std::vector<store::JobRecord> found = store.jobs(filter);
    for (const store::JobRecord& job : found) jobs.emplace_back(key_of(job), job_json(call, store, job, with_tasks));
    if (found.empty()) return;
    if (const auto start = store.start_of_jobs_before(found.front(), filter.name, page.size))
      previous = key_of({.id = start->second, .create_time = start->first});
  });
  Json json = page.with("jobs", std::move(jobs));
  if (previous) json["prev_page_token"] = KeyedPage::token_of(*previous);
  return json;
}

Response reset_job(const Call& call) {
  const std::scoped_lock editing(call.site.service.job_edits);
  save(call.site, requested_job(call), to_json(call.input["new_settings"].object()));
  return done();
}

Response update_job(const Call& call) {
  const std::scoped_lock editing(call.site.service.job_edits);
  const store::JobRecord job = requested_job(call);
  save(call.site, job,
       updated_settings(job.settings, call.input["new_settings"], call.input["fields_to_remove"].texts()));
  return done();
}

// As on Databricks, its runs are cancelled. Unlike there, their history stays.
Response delete_job(const Call& call) {
  const std::scoped_lock editing(call.site.service.job_edits);
  const model::JobId id = requested_job(call).id;
  std::vector<store::RunRecord> active;
  service::save_jobs(call.site.service, {}, {id}, now_ms());
  call.site.peek([&](store::Store& store) { active = store.runs({.job_id = id, .has_ended = false}); });
  for (const store::RunRecord& run : active) call.site.service.cancel(run.id, call.site.caller);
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
