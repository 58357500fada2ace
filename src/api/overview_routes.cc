// Rowcall's own routes that sum up many runs or many rows.
#include "api/run_requests.h"
#include "service/views/row_grid.h"

namespace rowcall::api {
namespace {

std::optional<engine::State> wanted_state(const Input& given) {
  using engine::State;
  const std::string name =
      given.choice({"ANY", "QUEUED", "RUNNING", "SUCCESS", "SUCCESS_WITH_FAILURES", "FAILED", "TIMEDOUT", "CANCELED"});
  for (const State state : {State::running, State::success, State::success_with_failures, State::failed,
                            State::timed_out, State::canceled}) {
    if (name == name_of(state)) return state;
  }
  return name == "QUEUED" ? std::optional(State::waiting) : std::nullopt;
}

Response list_runs(const Call& call) {
  const Input& input = call.input;
  const Page page(input, input["limit"].maybe_integer(1, 100).value_or(25));
  const service::RunFilter filter{.job_id = input["job_id"].maybe_integer(),
                                  .limit = page.size + 1,
                                  .offset = page.offset,
                                  .state = wanted_state(input["state"]),
                                  .started_from = input["start_time_from"].maybe_integer()};
  std::vector<Json> runs;
  call.site.readers.read([&](const service::Reading& reading) {
    for (const service::RunView& run : visible_runs(call, reading, filter)) runs.push_back(run.summary());
  });
  return page.with("runs", std::move(runs));
}

Response list_recent_runs(const Call& call) {
  const std::vector<Input> ids = call.input["job_id"].elements();
  if (ids.size() > 100) throw call.input["job_id"].refuse("names more than 100 jobs");
  Json runs = Json::array();
  call.site.readers.read([&](const service::Reading& reading) {
    for (const Input& id : ids) {
      if (service::level_of(reading, call.actor, service::job_object(id.integer())) < service::Permission::view)
        continue;
      for (const service::RunView& run : service::find_runs(reading, {.job_id = id.integer(), .limit = 8}))
        runs.push_back(run.summary());
    }
  });
  return Json{{"runs", std::move(runs)}};
}

Response show_timeline(const Call& call) {
  const std::optional<int> pass = call.input["repair"].maybe_integer(0, std::numeric_limits<int>::max());
  Json json;
  call.site.readers.read(
      [&](const service::Reading& reading) { json = named_loop(call, reading).timeline_json(pass, now_ms()); });
  return json;
}

Response show_grid(const Call& call) {
  const Input& input = call.input;
  const Page page(input, input["limit"].maybe_integer(1, 1000).value_or(100));
  const service::GridRequest request{.job_id = call.path_id("job_id"),
                                     .loop = input["task"].text_or(""),
                                     .key = input["key"].texts(),
                                     .text = input["search"].text_or(""),
                                     .only_failed = input["failed"].flag(),
                                     .runs = input["runs"].maybe_integer(1, 50).value_or(15),
                                     .offset = page.offset,
                                     .limit = page.size};
  Json json;
  call.site.readers.read([&](const service::Reading& reading) {
    service::check_job_is_known(reading, request.job_id);
    json = service::row_grid_json(reading, request);
  });
  return json;
}

}  // namespace

Routes overview_routes() {
  return {{"GET", own("/runs"), Access::read, list_runs},
          {"GET", own("/recent-runs"), Access::read, list_recent_runs},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/timeline"), Access::read, show_timeline},
          {"GET", own("/jobs/{job_id}/grid"), Access::read, show_grid}};
}

}  // namespace rowcall::api
