#include "api/run_requests.h"

#include <fmt/format.h>

#include "api/job_settings.h"
#include "model/dbt_commands.h"
#include "service/views/job_view.h"

namespace rowcall::api {
namespace {

TextMap job_parameters_of(const Input& input) {
  for (const char* name : {"jar_params", "spark_submit_params", "pipeline_params"}) {
    if (!input[name].node().children.empty()) throw not_implemented(fmt::format("'{}'; use job_parameters", name));
  }
  return input["job_parameters"].text_map();
}

// They choose what code runs, so they are for those who could change the job.
std::vector<std::string> dbt_commands_of(const Call& call) {
  const Input given = call.input["dbt_commands"];
  std::vector<std::string> commands = given.texts();
  if (commands.empty()) return commands;
  if (commands.size() > model::dbt_commands_max) throw given.refuse("has more than 10 commands");
  try {
    for (const std::string& command : commands) model::dbt_arguments(command);
  } catch (const Error& error) {
    throw given.refuse("is refused: " + error.problem().message);
  }
  const service::JobRecord job = saved_job(call.site, call.input["job_id"].integer());
  check_may_define(call, job, job.settings);
  return commands;
}

}  // namespace

TextMap parameters_of(const Input& input) {
  if (!input["dbt_commands"].node().children.empty()) throw not_implemented("'dbt_commands' here; use run-now");
  return job_parameters_of(input);
}

model::TaskParameters task_parameters_of(const Input& input) {
  return {input["notebook_params"].text_map(), input["sql_params"].text_map(), input["python_named_params"].text_map(),
          input["python_params"].texts()};
}

service::RunRequest run_request_of(const Call& call) {
  const Input& input = call.input;
  service::RunRequest request{.parameters = job_parameters_of(input),
                              .only = input["only"].texts(),
                              .concurrency = input["concurrency"].maybe_integer(1, limits::loop_concurrency),
                              .limit = input["limit"].maybe_integer(),
                              .task_parameters = task_parameters_of(input),
                              .started_by = call.actor.id};
  request.task_parameters.dbt = dbt_commands_of(call);
  if (const Input enabled = input["queue"]["enabled"]) request.queue = enabled.flag();
  return request;
}

service::JobRecord saved_job(Site& site, model::JobId job_id) {
  service::JobRecord job;
  site.readers.peek([&](const service::Reading& reading) { job = service::JobView(reading, job_id); });
  return job;
}

service::JobVersion saved_version(Site& site, model::JobId job_id, const TextMap& parameters) {
  const service::JobRecord job = saved_job(site, job_id);
  try {
    return site.finder().load_saved(job, {.parameters = parameters});
  } catch (const service::InvalidJob& invalid) {
    throw service::InvalidJob(name_fields(invalid.problems(), job.settings));
  }
}

void check_may_define(const Call& call, const service::JobRecord& job, const std::string& settings) {
  call.site.readers.peek([&](const service::Reading& reading) {
    service::check_may_define(reading, call.actor, job.id, settings, job.settings);
  });
}

service::JobVersion submitted_version(const Call& call, const std::string& settings, const TextMap& parameters) {
  const service::JobRecord job{service::new_job_id()};
  check_may_define(call, job, settings);
  try {
    return call.site.finder(call.actor).load_submitted(settings, job.id, {.parameters = parameters});
  } catch (const service::InvalidJob& invalid) {
    throw service::InvalidJob(name_fields(invalid.problems(), settings));
  }
}

std::vector<service::RunView> visible_runs(const Call& call, const service::Reading& reading,
                                           service::RunFilter filter) {
  filter.among = service::visible_jobs(reading, call.actor);
  return service::find_runs(reading, filter);
}

void audit_run(const Call& call, std::string action, service::Id run_id, std::string details) {
  call.audit(std::move(action), fmt::format("run {}", run_id), std::move(details));
}

void cancel_runs(const Call& call, const service::RunFilter& filter) {
  Site& site = call.site;
  std::vector<service::Id> run_ids;
  site.readers.peek([&](const service::Reading& reading) {
    for (const service::RunView& run : service::find_runs(reading, filter)) run_ids.push_back(run.id);
  });
  for (const service::Id run_id : run_ids) {
    if (site.service.runs().cancel(run_id, site.caller)) audit_run(call, "run.cancel", run_id);
  }
}

Response start_run(const Call& call, model::JobId token_scope,
                   const std::function<service::JobVersion(const TextMap& parameters)>& load) {
  const Input given = call.input["idempotency_token"];
  std::string token = given.text_or("");
  constexpr std::size_t token_characters_max = 64;
  if (first_characters(token, token_characters_max) != token) throw given.refuse("is longer than 64 characters");
  // Submitted runs share one scope. The padding makes the token longer than any that a client can send.
  if (!token.empty() && token_scope == 0 && call.actor.id != home_owner)
    token = fmt::format("{:0>{}}:{}", call.actor.id, token_characters_max, token);
  service::RunRequest request = run_request_of(call);
  std::optional<service::Id> run_id;
  if (!token.empty()) {
    call.site.readers.read([&](const service::Reading& reading) {
      const auto earlier = service::use_of_token(reading, token_scope, token);
      if (!earlier) return;
      run_id = earlier->run_id;
      if (earlier->is_deleted) throw given.refuse(fmt::format("started run {}, which has been deleted", *run_id));
    });
  }
  if (!run_id) {
    const service::JobVersion version = load(request.parameters);
    run_id = call.site.service.runs().start(version, std::move(request), call.site.caller, token);
  }
  return Json{{"run_id", *run_id}, {"number_in_job", *run_id}};
}

service::TaskView named_loop(const Call& call, const service::Reading& reading) {
  return service::RunView(reading, call.path_id("run_id")).loop(call.path.at("task_key"));
}

service::IterationQuery iteration_query_of(const Input& input) {
  return {service::iteration_states(input["state"].texts()),
          input["where"].texts(),
          input["search"].text_or(""),
          input["sort"].text_or(""),
          input["descending"].flag(),
          input["error_kind"].text_or("")};
}

}  // namespace rowcall::api
