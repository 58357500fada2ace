#include "service/notifications/notifications.h"

#include <array>

#include <fmt/format.h>

#include "base/json.h"
#include "base/passwords.h"

namespace rowcall::service {
namespace {

using engine::State;
using Kind = Event::Kind;

constexpr std::size_t failures_max = 50;  // Of tasks, and of rows.
constexpr std::size_t characters_max = 2000;

const std::vector<std::string>& destinations_of(const model::Webhooks& webhooks, Kind kind) {
  return kind == Kind::start ? webhooks.on_start : kind == Kind::success ? webhooks.on_success : webhooks.on_failure;
}

void note(const model::Webhooks& webhooks, Event event, std::vector<Event>& events) {
  if (!destinations_of(webhooks, event.kind).empty()) events.push_back(event);
}

void note_end(const model::Webhooks& webhooks, State state, std::optional<std::size_t> task,
              std::vector<Event>& events) {
  const bool is_muted =
      (state == State::skipped && webhooks.mutes_skipped) || (state == State::canceled && webhooks.mutes_canceled);
  if (!is_muted) note(webhooks, {engine::succeeded(state) ? Kind::success : Kind::failure, task}, events);
}

std::string cut(const std::string& text) {
  const std::string_view start = first_characters(text, characters_max);
  return start.size() < text.size() ? std::string(start) + "..." : text;
}

// Chat services that show `text` take <!channel> and the like for commands.
std::string chat_text(std::string_view text) {
  std::string plain;
  for (const char c : text) plain += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return plain;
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

void note_run_events(const model::Webhooks& webhooks, const engine::RunState& before, const engine::RunState& after,
                     std::vector<Event>& events) {
  const State was = before.repair_count == after.repair_count ? before.state : State::waiting;
  if (was == after.state) return;
  if (was == State::waiting && after.state != State::skipped && !after.stop) note(webhooks, {Kind::start}, events);
  if (engine::has_ended(after.state)) note_end(webhooks, after.state, std::nullopt, events);
}

void note_task_events(const model::Job& job, std::size_t task, State before, State after, std::vector<Event>& events) {
  const model::Webhooks& webhooks = job.tasks[task].webhooks;
  const bool was_going = before == State::running || before == State::waiting;
  if (!was_going && after == State::running) note(webhooks, {Kind::start, task}, events);
  if (was_going && engine::has_ended(after)) note_end(webhooks, after, task, events);
}

void store_event(store::Store& store, const store::RunRecord& run, const model::Job& job, const Event& event,
                 Millis now) {
  constexpr std::array event_types{"jobs.on_start", "jobs.on_success", "jobs.on_failure"};
  Json body{{"event_type", event_types.at(static_cast<std::size_t>(event.kind))},
            {"workspace_id", 0},
            {"run", {{"run_id", run.id}}},
            {"job", {{"job_id", job.id}, {"name", job.name}}}};
  std::vector<store::TaskRecord> tasks = store.tasks(run.id);
  std::string subject = fmt::format("Run {} of '{}'", run.id, job.name);
  State state = run.state.state;
  std::string message = run.state.message;
  if (event.task) {
    const store::TaskRecord task = tasks.at(*event.task);
    const auto attempt = store.find_attempt(task.id, engine::whole_task, task.state.progress.attempts - 1);
    body["run"] = {{"run_id", attempt ? store::attempt_run_id(attempt->id) : store::task_run_id(task.id)},
                   {"parent_run_id", run.id}};
    body["task"] = {{"task_key", task.key}};
    subject = fmt::format("Task '{}' in run {} of '{}'", task.key, run.id, job.name);
    state = task.state.progress.state;
    message = task.state.message;
    tasks = {task};
  }
  body["event_id"] = fmt::format("{}/{}/{}/{}/{}", store.identity(), run.id, run.state.repair_count,
                                 event.task ? tasks.front().key : "", body["event_type"].get<std::string>());
  body["event_time"] = now;
  body["repair_count"] = run.state.repair_count;
  if (event.kind == Kind::start) {
    body["text"] = chat_text(subject + " started.");
  } else {
    body["text"] = chat_text(trim(fmt::format("{} ended {}. {}", subject, engine::name_of(state), cut(message))));
    body["result_state"] = engine::name_of(state);
    body["state_message"] = cut(message);
    add_failures(store, tasks, body);
  }
  const model::Webhooks& webhooks = event.task ? job.tasks[*event.task].webhooks : job.webhooks;
  for (const std::string& destination : destinations_of(webhooks, event.kind)) {
    store.add_notification({.run_id = run.id,
                            .job_id = job.id,
                            .folder = run.origin.folder,
                            .destination = destination,
                            .body = to_text(body),
                            .create_time = now});
  }
}

}  // namespace rowcall::service
