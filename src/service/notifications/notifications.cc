#include "service/notifications/notifications.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/json.h"
#include "base/passwords.h"
#include "service/notifications/message.h"

namespace rowcall::service {
namespace {

using engine::State;
using Kind = Event::Kind;

constexpr std::size_t failures_max = 50;  // Of tasks, and of rows.
constexpr std::size_t characters_max = 2000;

const model::Notifications& settings_of(const model::Job& job, std::optional<std::size_t> task) {
  return task ? job.tasks[*task].notifications : job.notifications;
}

std::vector<std::string> destinations_of(const model::Job& job, const Event& event) {
  std::vector<std::string> found;
  const auto add = [&](const model::Audience& audience, std::string_view prefix) {
    if ((event.state == State::skipped && audience.mutes_skipped) ||
        (event.state == State::canceled && audience.mutes_canceled))
      return;
    const std::array lists{&audience.on_start, &audience.on_success, &audience.on_failure, &audience.on_overrun};
    for (const std::string& name : *lists.at(static_cast<std::size_t>(event.kind)))
      found.push_back(std::string(prefix) + name);
  };
  add(settings_of(job, event.task).webhooks, "");
  add(settings_of(job, event.task).emails, mail_prefix);
  return found;
}

void note(const model::Job& job, Event event, std::vector<Event>& events) {
  if (!destinations_of(job, event).empty()) events.push_back(event);
}

void note_end(const model::Job& job, State state, std::optional<std::size_t> task, std::vector<Event>& events) {
  note(job, {engine::succeeded(state) ? Kind::success : Kind::failure, task, state}, events);
}

std::string cut(const std::string& text) {
  const std::string_view start = first_characters(text, characters_max);
  return start.size() < text.size() ? std::string(start) + "..." : text;
}

void add_failed_rows(store::Store& store, const store::TaskRecord& loop, Json& rows) {
  for (const store::Index index : store.failed_indexes(loop.id, static_cast<int>(failures_max - rows.size()))) {
    const store::IterationRecord iteration = store.iterations(loop, index).next().value();
    const store::Failure error = iteration.attempt.value().error.value_or(store::Failure{});
    const std::string input = without_url_passwords(iteration.input);
    rows.push_back({{"task_key", loop.key},
                    {"index", index},
                    {"input", input.size() <= characters_max ? raw_json(input) : Json(cut(input))},
                    {"error_code", error.code},
                    {"error", cut(error.message)}});
  }
}

void add_failures(store::Store& store, const std::vector<store::TaskRecord>& tasks, Json& body) {
  Json failed_tasks = Json::array();
  Json rows = Json::array();
  store::Index row_count = 0;
  for (const store::TaskRecord& task : tasks) {
    if (!task.position) continue;
    if (engine::failed(task.state.progress.state) && failed_tasks.size() < failures_max)
      failed_tasks.push_back({{"task_key", task.key}, {"error", cut(task.state.message)}});
    row_count += task.state.loop.failed;
    if (task.state.loop.failed > 0) add_failed_rows(store, task, rows);
  }
  body["failed_tasks"] = std::move(failed_tasks);
  body["failed_row_count"] = row_count;
  body["failed_rows"] = std::move(rows);
}

}  // namespace

void note_run_events(const model::Job& job, const engine::RunState& before, const engine::RunState& after,
                     std::vector<Event>& events) {
  const State was = before.repair_count == after.repair_count ? before.state : State::waiting;
  if (was == after.state) return;
  if (was == State::waiting && after.state != State::skipped && !after.stop) note(job, {Kind::start}, events);
  if (engine::has_ended(after.state)) note_end(job, after.state, std::nullopt, events);
}

void note_task_events(const model::Job& job, std::size_t task, State before, State after, std::vector<Event>& events) {
  const bool was_going = before == State::running || before == State::waiting;
  if (!was_going && after == State::running) note(job, {Kind::start, task}, events);
  if (was_going && engine::has_ended(after)) note_end(job, after, task, events);
}

void note_overrun(store::Store& store, const store::RunRecord& run, const model::Job& job,
                  std::optional<std::size_t> task, std::vector<Event>& events) {
  const std::string warning = fmt::format(
      "{} took longer than the expected {}{}", task ? fmt::format("task '{}'", job.tasks[*task].key) : "the run",
      format_duration(settings_of(job, task).expected_ms),
      run.state.repair_count > 0 ? fmt::format(" in repair {}", run.state.repair_count) : "");
  if (std::ranges::count(store.warnings(run.id), warning) > 0) return;
  store.add_warning(run.id, warning);
  note(job, {Kind::overrun, task}, events);
}

void store_event(store::Store& store, const store::RunRecord& run, const model::Job& job, const Event& event,
                 Millis now) {
  constexpr std::array event_types{"jobs.on_start", "jobs.on_success", "jobs.on_failure",
                                   "jobs.on_duration_warning_threshold_exceeded"};
  Json body{{"event_type", event_types.at(static_cast<std::size_t>(event.kind))},
            {"workspace_id", 0},
            {"run", {{"run_id", run.id}}},
            {"job", {{"job_id", job.id}, {"name", job.name}}}};
  std::vector<store::TaskRecord> tasks = store.tasks(run.id);
  State state = run.state.state;
  std::string message = run.state.message;
  if (event.task) {
    const store::TaskRecord task = tasks.at(*event.task);
    const auto attempt = store.find_attempt(task.id, engine::whole_task, task.state.progress.attempts - 1);
    body["run"] = {{"run_id", attempt ? store::attempt_run_id(attempt->id) : store::task_run_id(task.id)},
                   {"parent_run_id", run.id}};
    body["task"] = {{"task_key", task.key}};
    state = task.state.progress.state;
    message = task.state.message;
    tasks = {task};
  }
  body["event_id"] = fmt::format("{}/{}/{}/{}/{}", store.identity(), run.id, run.state.repair_count,
                                 event.task ? tasks.front().key : "", body["event_type"].get<std::string>());
  body["event_time"] = now;
  body["repair_count"] = run.state.repair_count;
  if (event.kind == Kind::overrun) {
    body["expected_seconds"] = settings_of(job, event.task).expected_ms / 1000;
  } else if (event.kind != Kind::start) {
    body["result_state"] = engine::name_of(state);
    body["state_message"] = cut(message);
    add_failures(store, tasks, body);
  }
  body["text"] = chat_text(trim(headline_of(body) + " " + body.value("state_message", "")));
  for (const std::string& destination : destinations_of(job, event)) {
    store.add_notification({.run_id = run.id,
                            .job_id = job.id,
                            .folder = run.origin.folder,
                            .destination = destination,
                            .body = to_text(body),
                            .create_time = now});
  }
}

}  // namespace rowcall::service
