// The Jobs API's runs.
#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "api/job_settings.h"
#include "api/run_requests.h"
#include "service/views/task_runs.h"

namespace rowcall::api {
namespace {

bool is_job_run(service::Id id) { return id < service::attempt_run_id(0); }

Json with_people_and_links(const Call& call, const service::RunRequest& request, Json run) {
  run["creator_user_name"] = call.name_of(request.started_by);
  run["run_as_user_name"] = call.name_of(request.identity);
  run["run_page_url"] = fmt::format("{}/runs/{}", call.base_url(), run["job_run_id"].get<service::Id>());
  for (const char* list : {"tasks", "iterations"}) {
    if (!run.contains(list)) continue;
    for (Json& task : run[list]) {
      task["run_page_url"] = run["run_page_url"];
      give_api_types(task);
    }
  }
  return run;
}

Response run_now(const Call& call) {
  const model::JobId job_id = call.input["job_id"].integer(1);
  return start_run(call, job_id,
                   [&](const TextMap& parameters) { return saved_version(call.site, job_id, parameters); });
}

// The older form, which Airflow still sends, has one task's settings beside the run's. It then looks for the task
// under the run's name.
void gather_single_task(model::Node& settings, std::string run_name) {
  std::vector<std::string> names;
  for (const model::Node& setting : settings.children) {
    if (setting.key.ends_with("_task") && !setting.is_null()) names.push_back(setting.key);
  }
  if (names.empty()) return;
  if (!settings["tasks"].children.empty()) throw invalid(fmt::format("give either 'tasks' or '{}'", names.front()));
  model::Node task{.kind = model::Node::Kind::map};
  static const RE2 unfit(R"([^\w-])");
  RE2::GlobalReplace(&run_name, unfit, "_");
  constexpr std::size_t key_characters_max = 100;
  task.member("task_key")
      .set_value(model::Node::of_text(run_name.empty() ? "Untitled" : run_name.substr(0, key_characters_max)));
  names.insert(names.end(), {"new_cluster", "existing_cluster_id", "libraries", "environment_key"});
  for (const std::string& name : names) {
    if (!settings[name].is_null()) task.member(name).set_value(settings[name]);
    settings.take(name);
  }
  settings.member("tasks").set_value({.kind = model::Node::Kind::list, .children = {std::move(task)}});
}

Response submit_run(const Call& call) {
  model::Node settings = call.input.object();
  gather_single_task(settings, call.input["run_name"].text_or(""));
  for (const char* name : {"run_name", "idempotency_token", "concurrency", "limit"}) settings.take(name);
  settings.member("name").set_value(model::Node::of_text(call.input["run_name"].text_or("Untitled")));
  return start_run(call, 0,
                   [&](const TextMap& parameters) { return submitted_version(call, to_json(settings), parameters); });
}

service::TaskRunOptions options_of(const Input& input) {
  service::TaskRunOptions options{input["include_resolved_values"].flag()};
  const std::string token = input["page_token"].text_or("");
  if (token.empty()) return options;
  const std::vector<std::string> parts = split(token, '.');
  const auto index = parse_integer(parts.front());
  const auto number = parse_integer(parts.back());
  if (parts.size() != 2 || index < 0 || number < 0) throw input["page_token"].refuse("is not one that this route gave");
  return {options.with_resolved_values, *index, static_cast<int>(*number)};
}

Response get_run(const Call& call) {
  const service::Id id = call.input["run_id"].integer();
  const service::TaskRunOptions options = options_of(call.input);
  Json run;
  call.site.readers.read([&](const service::Reading& reading) {
    if (is_job_run(id)) {
      const service::RunView found(reading, id);
      run = with_people_and_links(call, found.request, found.document(options.with_resolved_values));
    } else {
      const service::TaskRun found = service::existing_task_run(reading, id);
      run = with_people_and_links(call, found.run.request, service::task_run_document(reading, found, options));
    }
  });
  return run;
}

Response list_runs(const Call& call) {
  const Input& input = call.input;
  const std::int64_t limit = input["limit"].maybe_integer(0, 100).value_or(20);
  const Page page(input, limit == 0 ? 25 : limit);
  const bool only_active = input["active_only"].flag();
  const bool only_ended = input["completed_only"].flag();
  if (only_active && only_ended) throw invalid("'active_only' and 'completed_only' cannot both be true");
  const std::string type = input["run_type"].choice({"ANY", "JOB_RUN", "SUBMIT_RUN", "WORKFLOW_RUN"});
  if (type == "WORKFLOW_RUN") return page.with("runs", {});
  // A token is a run's id rather than a position, so that runs which start meanwhile shift no page.
  const bool has_token = !input["page_token"].text_or("").empty();
  const service::RunFilter filter{.job_id = input["job_id"].maybe_integer(),
                                  .before_id = has_token ? std::optional(page.offset) : std::nullopt,
                                  .limit = page.size + 1,
                                  .offset = has_token ? 0 : page.offset,
                                  .has_ended = only_active || only_ended ? std::optional(only_ended) : std::nullopt,
                                  .is_submitted = type == "ANY" ? std::nullopt : std::optional(type == "SUBMIT_RUN"),
                                  .started_from = input["start_time_from"].maybe_integer(),
                                  .started_to = input["start_time_to"].maybe_integer()};
  const bool with_tasks = input["expand_tasks"].flag();
  std::vector<Json> runs;
  call.site.readers.read([&](const service::Reading& reading) {
    for (const service::RunView& run : visible_runs(call, reading, filter))
      runs.push_back(with_people_and_links(call, run.request, with_tasks ? run.document() : run.summary()));
  });
  Json json = page.with("runs", std::move(runs));
  json.erase("prev_page_token");
  if (json["has_more"]) json["next_page_token"] = json["runs"].back()["run_id"].dump();
  return json;
}

// The CLI and Airflow show only a task's own error, which for a loop is a count.
std::string with_causes(std::string error, const service::TaskView& loop) {
  constexpr int causes_max = 3;
  for (const service::ErrorGroup& group : loop.error_groups(causes_max)) {
    error += fmt::format("\n{} failed like #{}: {}", counted(group.count, "iteration"), group.first_index,
                         group.error.text());
  }
  return error;
}

Response get_output(const Call& call) {
  service::Id id = call.input["run_id"].integer();
  Json output;
  call.site.readers.read([&](const service::Reading& reading) {
    if (is_job_run(id)) {
      const std::vector<service::TaskView> tasks = service::RunView(reading, id).tasks();
      if (tasks.size() != 1) {
        throw invalid(
            "Retrieving the output of runs with multiple tasks is not supported. Give a task's run_id instead.");
      }
      id = service::task_run_id(tasks.front().id);
    }
    const service::TaskRun found = service::existing_task_run(reading, id);
    output = service::task_run_output(reading, found);
    if (!found.attempt && output.contains("error"))
      output["error"] = with_causes(output["error"], {reading, found.task});
    output["metadata"] = with_people_and_links(call, found.run.request, service::task_run_document(reading, found, {}));
  });
  return output;
}

Response cancel_run(const Call& call) {
  const service::Id id = call.input["run_id"].integer();
  if (is_job_run(id)) {
    if (call.site.service.runs().cancel(id, call.site.caller)) audit_run(call, "run.cancel", id);
    return done();
  }
  service::TaskRun found;
  call.site.readers.peek([&](const service::Reading& reading) { found = service::existing_task_run(reading, id); });
  const bool has_a_successor = found.placement.number && engine::has_ended(found.attempt->state);
  if (has_a_successor) return done();
  call.site.service.runs().cancel_part(found.placement);
  audit_run(call, "run.cancel", found.run.id, fmt::format("task run {}", id));
  return done();
}

Response cancel_all_runs(const Call& call) {
  const bool only_queued = call.input["all_queued_runs"].flag();
  service::RunFilter filter{.has_ended = false};
  if (only_queued) filter.state = engine::State::waiting;
  if (!only_queued || call.input["job_id"]) filter.job_id = saved_job(call.site, call.input["job_id"].integer()).id;

  cancel_runs(call, filter);
  return done();
}

Response repair_run(const Call& call) {
  const Input& input = call.input;
  service::RepairRequest request{.tasks = input["rerun_tasks"].texts(),
                                 .parameters = parameters_of(input),
                                 .task_parameters = task_parameters_of(input),
                                 .asked_by = call.actor.id};
  if (request.tasks.empty() != input["rerun_all_failed_tasks"].flag())
    throw invalid("give either 'rerun_tasks' or 'rerun_all_failed_tasks'");
  if (std::set(request.tasks.begin(), request.tasks.end()).size() < request.tasks.size())
    throw input["rerun_tasks"].refuse("names a task twice");
  request.keeps_dependants = !request.tasks.empty() && !input["rerun_dependent_tasks"].flag();
  const service::RunRecord run = call.site.service.runs().repairable(input["run_id"].integer());
  const int latest = run.state.repair_count;
  if (input["latest_repair_id"].maybe_integer().value_or(0) != latest) {
    throw input["latest_repair_id"].refuse(latest == 0
                                               ? "must be left out, as the run has had no repair"
                                               : fmt::format("must be {}, the id of the run's latest repair", latest));
  }
  const service::JobVersion version = call.site.finder().current_version(run, request.parameters);
  if (!call.site.service.runs().repair(run.id, version, request, call.site.caller))
    throw Refusal(400, "INVALID_STATE", fmt::format("run {} has nothing to repair", run.id));
  return Json{{"repair_id", latest + 1}};
}

Response delete_run(const Call& call) {
  const service::Id id = call.input["run_id"].integer();
  if (!call.site.service.retention().delete_run(id))
    throw Refusal(400, "INVALID_STATE", fmt::format("run {} is active; cancel it first", id));
  audit_run(call, "run.delete", id);
  return done();
}

}  // namespace

Routes run_routes() {
  return {{"POST", "/api/2.2/jobs/run-now", Access::full, run_now},
          {"POST", "/api/2.2/jobs/runs/submit", Access::full, submit_run},
          {"GET", "/api/2.2/jobs/runs/get", Access::read, get_run},
          {"GET", "/api/2.2/jobs/runs/list", Access::read, list_runs},
          {"GET", "/api/2.2/jobs/runs/get-output", Access::read, get_output},
          {"POST", "/api/2.2/jobs/runs/cancel", Access::full, cancel_run},
          {"POST", "/api/2.2/jobs/runs/cancel-all", Access::full, cancel_all_runs},
          {"POST", "/api/2.2/jobs/runs/repair", Access::full, repair_run},
          {"POST", "/api/2.2/jobs/runs/delete", Access::full, delete_run}};
}

}  // namespace rowcall::api
