// Rowcall's own routes for what a run did, row by row.
#include <algorithm>

#include "api/run_requests.h"
#include "service/views/history.h"
#include "service/views/run_json.h"

namespace rowcall::api {
namespace {

Response list_iterations(const Call& call) {
  const Input& input = call.input;
  const service::IterationQuery query = iteration_query_of(input);
  const Page page(input, input["limit"].maybe_integer(1, 1000).value_or(100));
  std::vector<Json> iterations;
  service::Index total = 0;
  call.site.readers.read([&](const service::Reading& reading) {
    const service::TaskView loop = named_loop(call, reading);
    const auto found = query == service::IterationQuery{} ? nullptr : call.site.searches.search(loop, query);
    total = found ? std::ssize(*found) : loop.state.loop.total;
    for (service::Index at = page.offset; at < std::min(total, page.offset + page.size + 1); ++at)
      iterations.push_back(service::iteration_summary(loop.iteration(found ? (*found)[at] : at)));
  });
  Json json = page.with("iterations", std::move(iterations));
  json["total"] = total;
  return json;
}

// In input order, an iteration that no longer matches keeps its place: one can rerun a failure and go on to the next.
Response show_neighbours(const Call& call) {
  const service::IterationQuery query = iteration_query_of(call.input);
  const service::Index index = call.input["iteration"].integer();
  Json json{{"previous", nullptr}, {"next", nullptr}};
  call.site.readers.read([&](const service::Reading& reading) {
    const service::TaskView loop = named_loop(call, reading);
    loop.iteration(index);
    if (query == service::IterationQuery{}) {
      if (index > 0) json["previous"] = index - 1;
      if (index + 1 < loop.state.loop.total) json["next"] = index + 1;
      return;
    }
    const auto found = call.site.searches.search(loop, query);
    const bool is_in_order = query.sort.empty() && !query.descending;
    auto place = is_in_order ? std::ranges::lower_bound(*found, index) : std::ranges::find(*found, index);
    if (place != found->begin()) json["previous"] = *std::prev(place);
    if (place != found->end() && *place == index) ++place;
    if (place != found->end()) json["next"] = *place;
  });
  return json;
}

Response list_errors(const Call& call) {
  const auto limit = static_cast<int>(call.input["limit"].maybe_integer(1, 1000).value_or(20));
  Json groups = Json::array();
  call.site.readers.read([&](const service::Reading& reading) {
    for (const service::ErrorGroup& group : named_loop(call, reading).error_groups(limit)) {
      groups.push_back({{"kind", group.error.kind()},
                        {"error", group.error.text()},
                        {"count", group.count},
                        {"first_index", group.first_index}});
    }
  });
  return Json{{"errors", std::move(groups)}};
}

// Only the chosen attempt comes with its output.
Response show_attempts(const Call& call) {
  const auto index = call.input["iteration"].maybe_integer();
  const auto number = call.input["attempt"].maybe_integer();
  Json json{{"iteration", nullptr}, {"attempts", Json::array()}, {"attempt", nullptr}};
  call.site.readers.read([&](const service::Reading& reading) {
    const service::RunView run(reading, call.path_id("run_id"));
    const service::TaskView task = index ? run.loop(call.path.at("task_key")) : run.task(call.path.at("task_key"));
    if (index) json["iteration"] = service::iteration_summary(task.iteration(*index));
    const std::vector<service::AttemptRecord> attempts = task.attempts(index.value_or(engine::whole_task));
    if (number >= std::ssize(attempts)) throw not_found("there is no such attempt; they are numbered from 0");
    for (const service::AttemptRecord& attempt : attempts) {
      json["attempts"].push_back(
          {{"attempt_number", attempt.number}, {"state", name_of(attempt.state)}, {"repair", attempt.pass}});
    }
    if (attempts.empty()) return;
    const service::AttemptRecord& attempt = number ? attempts.at(*number) : attempts.back();
    const model::Output output =
        has_ended(attempt.state) ? task.output_of(attempt) : call.site.service.runs().output_so_far(attempt);
    json["attempt"] = raw_json(
        task.attempt_json(attempt, output, {call.input["rows_as_texts"].flag(), call.input["places_in_cells"].flag()}));
  });
  return json;
}

Json task_progress(const service::TaskView& task, Millis now) {
  const engine::Progress& progress = task.state.progress;
  Json json{{"task_key", task.key}, {"state", service::iteration_state_name(progress)}};
  if (!task.nested_key) return json;
  const engine::LoopCounts& counts = task.state.loop;
  const bool is_running = progress.state == engine::State::running;
  const Millis spent = std::max<Millis>((is_running ? now : progress.end_time) - progress.start_time, 1);
  json["loop"] = {
      {"total", counts.rows()},
      {"running", counts.running},
      {"waiting_to_retry", task.count_waiting_to_retry()},
      {"succeeded", counts.succeeded},
      {"failed", counts.failed},
      {"per_second", 1000.0 * static_cast<double>(counts.ended_in_pass) / static_cast<double>(spent)},
      {"remaining_ms",
       is_running && counts.ended_in_pass > 0 ? Json(spent * counts.unfinished() / counts.ended_in_pass) : Json()}};
  return json;
}

Response show_progress(const Call& call) {
  const service::Id run_id = call.path_id("run_id");
  const Millis wait_ms = call.input["wait_ms"].maybe_integer(0, 50'000).value_or(0);
  if (wait_ms > 0 && call.site.service.runs().is_live(run_id)) call.site.service.runs().wait(run_id, wait_ms);
  Json json;
  call.site.readers.read([&](const service::Reading& reading) {
    const service::RunView run(reading, run_id);
    json = {{"run_id", run_id},
            {"state", run.state_name()},
            {"ended", has_ended(run.state.state)},
            {"tasks", Json::array()}};
    for (const service::TaskView& task : run.tasks()) json["tasks"].push_back(task_progress(task, now_ms()));
  });
  return json;
}

Response show_history(const Call& call) {
  const service::HistoryRequest request{call.path_id("job_id"), call.input["task"].texts(), call.input["where"].texts(),
                                        call.input["limit"].maybe_integer(1, 10'000).value_or(100)};
  std::string json;
  call.site.readers.read([&](const service::Reading& reading) {
    service::check_job_is_known(reading, request.job_id);
    json = service::history_json(service::history_of(reading, request));
  });
  return json_response(std::move(json));
}

}  // namespace

Routes loop_routes() {
  return {{"GET", own("/runs/{run_id}/progress"), Access::read, show_progress},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/iterations"), Access::read, list_iterations},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/neighbours"), Access::read, show_neighbours},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/errors"), Access::read, list_errors},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/attempts"), Access::read, show_attempts},
          {"GET", own("/jobs/{job_id}/history"), Access::read, show_history}};
}

}  // namespace rowcall::api
