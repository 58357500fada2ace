#include "service/run_views.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_text.h"

namespace rowcall::service {
namespace {

using engine::State;

struct Phase {
  const char* life_cycle;
  const char* status;
  const char* code = nullptr;  // Of the termination.
  const char* type = "SUCCESS";
};

Phase phase_of(State state, bool is_run) {
  switch (state) {
    case State::blocked:
      return {"BLOCKED", "BLOCKED"};
    case State::waiting:
      return is_run ? Phase{"QUEUED", "QUEUED"} : Phase{"WAITING_FOR_RETRY", "WAITING"};
    case State::running:
      return {"RUNNING", "RUNNING"};
    case State::success:
      return {"TERMINATED", "TERMINATED", "SUCCESS"};
    case State::success_with_failures:
      return {"TERMINATED", "TERMINATED", "SUCCESS_WITH_FAILURES"};
    // Databricks reports a failed run of several tasks so, and its SDK's waiter raises on seeing it.
    case State::failed:
      return {is_run ? "INTERNAL_ERROR" : "TERMINATED", "TERMINATED", "RUN_EXECUTION_ERROR", "CLIENT_ERROR"};
    case State::timed_out:
      return {"TERMINATED", "TERMINATED", "CANCELED", "CLIENT_ERROR"};
    case State::canceled:
      return {"TERMINATED", "TERMINATED", "USER_CANCELED"};
    case State::disabled:
      return {"SKIPPED", "TERMINATED", "DISABLED"};
    case State::skipped:
      return {"SKIPPED", "TERMINATED", "MAX_CONCURRENT_RUNS_EXCEEDED", "CLIENT_ERROR"};
    default:
      return {"SKIPPED", "TERMINATED", "SKIPPED"};
  }
}

void add_state(Json& json, State state, const Phase& phase, const std::string& message) {
  json["state"] = {{"life_cycle_state", phase.life_cycle},
                   {"state_message", message},
                   {"user_cancelled_or_timedout", state == State::canceled || state == State::timed_out}};
  json["status"] = {{"state", phase.status}};
  if (!engine::has_ended(state)) return;
  json["state"]["result_state"] = engine::name_of(state);
  json["status"]["termination_details"] = {{"code", phase.code}, {"type", phase.type}, {"message", message}};
}

void add_times(Json& json, State state, Millis start, Millis end, const char* duration_name) {
  json["start_time"] = start;
  json["end_time"] = engine::has_ended(state) ? end : 0;
  json[duration_name] = engine::has_ended(state) && start != 0 ? end - start : 0;
}

Json summary(const store::RunRecord& run, bool home_has_owner) {
  const engine::RunState& state = run.state;
  Json json{{"run_id", run.id},
            {"job_id", run.job_id},
            {"job_run_id", run.id},
            {"number_in_job", run.id},
            {"run_name", run.name},
            {"run_type", "JOB_RUN"},
            {"trigger", run.parent_run_id ? "RUN_JOB_TASK" : "ONE_TIME"}};
  if (run.parent_run_id) json["trigger_info"] = {{"run_id", *run.parent_run_id}};
  const bool is_winding_down = state.stop && !engine::has_ended(state.state);
  const bool interrupted = is_interrupted(run, home_has_owner);
  add_state(json, state.state, is_winding_down ? Phase{"TERMINATING", "TERMINATING"} : phase_of(state.state, true),
            interrupted ? "The run was interrupted. Finish it with `rowcall resume`." : state.message);
  add_times(json, state.state, state.start_time, state.end_time, "run_duration");
  json["interrupted"] = interrupted;
  return json;
}

Json loop_stats(store::Store& store, const store::TaskRecord& task) {
  const engine::LoopCounts& counts = task.state.loop;
  const store::Index completed = counts.succeeded + counts.failed;
  Json stats{{"task_run_stats",
              {{"total_iterations", counts.rows()},
               {"scheduled_iterations", completed + counts.running},
               {"active_iterations", counts.running},
               {"succeeded_iterations", counts.succeeded},
               {"failed_iterations", counts.failed},
               {"completed_iterations", completed}}}};
  if (counts.failed == 0) return stats;
  for (const store::ErrorGroup& group : store.error_groups(task.id, 3)) {
    stats["error_message_stats"].push_back(
        {{"error_message", group.error.text()}, {"count", group.count}, {"termination_category", "RunExecutionError"}});
  }
  return stats;
}

// One entry for each attempt, and one more for a state that no attempt accounts for, such as a skip.
void add_task_entries(Json& entries, store::Store& store, const store::TaskRecord& task, Json settings) {
  settings["task_key"] = task.key;
  const engine::Progress& progress = task.state.progress;
  const auto attempts = store.attempts(task.id, engine::whole_task);
  for (const store::AttemptRecord& attempt : attempts) {
    Json& entry = entries.emplace_back(settings);
    entry["run_id"] = store::attempt_run_id(attempt.id);
    entry["attempt_number"] = attempt.number;
    add_state(entry, attempt.state, phase_of(attempt.state, false), attempt.error ? attempt.error->text() : "");
    add_times(entry, attempt.state, attempt.start_time, attempt.end_time, "execution_duration");
    if (attempt.child_run_id) entry["run_job_output"] = {{"run_id", *attempt.child_run_id}};
    if (attempt.result && entry.contains("condition_task")) entry["condition_task"]["outcome"] = *attempt.result;
  }
  if (!task.nested_key && !attempts.empty() && attempts.back().state == progress.state) return;
  Json& entry = entries.emplace_back(std::move(settings));
  entry["run_id"] = store::task_run_id(task.id);
  entry["attempt_number"] = task.nested_key ? std::max(progress.attempts - 1, 0) : progress.attempts;
  add_state(entry, progress.state, phase_of(progress.state, false), task.state.message);
  add_times(entry, progress.state, progress.start_time, progress.end_time, "execution_duration");
  if (task.nested_key) entry["for_each_task"]["stats"] = loop_stats(store, task);
}

Json job_parameters(const model::Job& job, const store::RunRecord& run) {
  Json list = Json::array();
  for (const auto& [name, value] : run.parameters) {
    Json& entry = list.emplace_back(Json{{"name", name}});
    if (const auto declared = job.parameters.find(name); declared != job.parameters.end())
      entry["default"] = declared->second;
    if (run.request.parameters.contains(name) || run.request.repair_parameters.contains(name)) entry["value"] = value;
  }
  return list;
}

Json repair_history(store::Store& store, store::Id run_id) {
  Json history = Json::array();
  for (const store::PassRecord& pass : store.passes(run_id)) {
    Json& entry = history.emplace_back(Json{{"type", pass.number == 0 ? "ORIGINAL" : "REPAIR"}});
    if (pass.number > 0) entry["id"] = pass.number;
    add_state(entry, pass.state, phase_of(pass.state, true), "");
    entry["start_time"] = pass.start_time;
    entry["end_time"] = pass.end_time;
  }
  return history;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json output_summary(const model::Output& output) {
  std::string printed[2];
  for (const model::CellOutput& cell : output.cells) {
    for (const auto& shown : cell.shown) {
      if (const auto* text = std::get_if<model::Printed>(&shown)) printed[text->is_stderr ? 1 : 0] += text->text;
    }
  }
  const Table* table = model::last_table(output);
  return {{"rows", raw_json(table != nullptr ? json_array(table->rows) : "[]")},
          {"stdout", printed[0]},
          {"stderr", printed[1]},
          {"result", or_null(output.result)},
          {"truncated", output.cut || (table != nullptr && table->cut)}};
}

Json cell_json(const model::CellOutput& cell) {
  Json json{{"language", cell.language},
            {"title", cell.title},
            {"source", cell.source},
            {"outputs", Json::array()},
            {"error", cell.error.empty() ? Json() : Json(cell.error)}};
  for (const auto& shown : cell.shown) {
    if (const auto* text = std::get_if<model::Printed>(&shown)) {
      json["outputs"].push_back({{"type", text->is_stderr ? "stderr" : "stdout"}, {"text", text->text}});
      continue;
    }
    const auto& table = std::get<Table>(shown);
    Json columns = Json::array();
    for (const Column& column : table.columns) columns.push_back({{"name", column.name}, {"type", column.type}});
    json["outputs"].push_back({{"type", "table"},
                               {"columns", columns},
                               {"rows", raw_json(json_array(table.rows))},
                               {"truncated", table.cut}});
  }
  return json;
}

Json time_or_null(Millis time) { return time != 0 ? Json(time) : Json(); }

}  // namespace

bool is_interrupted(const store::RunRecord& run, bool home_has_owner) {
  return !engine::has_ended(run.state.state) && (run.interrupted || !home_has_owner);
}

std::string_view run_state_name(const store::RunRecord& run, bool home_has_owner) {
  if (is_interrupted(run, home_has_owner)) return "INTERRUPTED";
  return run.state.state == State::waiting ? "QUEUED" : engine::name_of(run.state.state);
}

std::string_view iteration_state_name(const engine::Progress& progress) {
  return progress.state == State::waiting && progress.retries > 0 ? "WAITING_FOR_RETRY"
                                                                  : engine::name_of(progress.state);
}

std::string run_summary_json(const store::RunRecord& run, bool home_has_owner) {
  return to_text(summary(run, home_has_owner));
}

std::string run_json(store::Store& store, const store::RunRecord& run, bool home_has_owner) {
  const auto job = model::deserialize(store.definition(run.definition_id)).at(run.job_id);
  Json entries = Json::array();
  bool is_partial = false;
  for (const store::TaskRecord& task : store.tasks(run.id)) {
    add_task_entries(entries, store, task,
                     task.position ? parse_json(job->tasks.at(*task.position).settings_json) : Json::object());
    is_partial |= task.inputs.rows_left_out > 0;
    const auto changes = store.row_changes(task.id, run.state.repair_count);
    if (!changes.empty()) entries.back()["row_changes"] = raw_json(row_changes_json(changes));
  }
  Json json = summary(run, home_has_owner);
  json["partial"] = is_partial;
  json["job_parameters"] = job_parameters(*job, run);
  json["tasks"] = std::move(entries);
  json["repair_history"] = repair_history(store, run.id);
  json["warnings"] = store.warnings(run.id);
  return to_text(json);
}

std::string row_changes_json(const std::vector<store::RowChange>& changes) {
  std::vector<std::string> entries;
  entries.reserve(changes.size());
  for (const store::RowChange& change : changes) {
    entries.push_back(to_text({{"index", change.index},
                               {"change", change.kind()},
                               {"before", raw_json(change.before.value_or("null"))},
                               {"after", raw_json(change.after.value_or("null"))}}));
  }
  return json_array(entries);
}

std::string iteration_json(store::Store& store, const store::IterationRecord& iteration) {
  const engine::Progress& progress = iteration.progress;
  const auto& attempt = iteration.attempt;
  Json json{{"index", iteration.index},
            {"input", raw_json(iteration.input)},
            {"state", iteration_state_name(progress)},
            {"attempts", progress.attempts},
            {"start_time", time_or_null(progress.start_time)},
            {"end_time", time_or_null(engine::has_ended(progress.state) ? progress.end_time : 0)},
            {"error", attempt && attempt->error ? Json(attempt->error->text()) : Json()},
            {"output", output_summary(attempt ? store.output(attempt->id) : model::Output{})}};
  if (attempt && attempt->child_run_id) json["child_run_id"] = *attempt->child_run_id;
  return to_text(json);
}

std::string attempt_json(store::Store& store, const store::AttemptRecord& attempt) {
  const model::Output output = store.output(attempt.id);
  const model::Arguments arguments = store.arguments(attempt.id);
  Json json{{"run_id", store::attempt_run_id(attempt.id)},
            {"attempt_number", attempt.number},
            {"state", engine::name_of(attempt.state)},
            {"start_time", attempt.start_time},
            {"end_time", time_or_null(attempt.end_time)},
            {"parameters", arguments.named},
            {"arguments", arguments.positional},
            {"error", attempt.error ? Json(attempt.error->text()) : Json()},
            {"output", output_summary(output)},
            {"cells", Json::array()}};
  for (const model::CellOutput& cell : output.cells) json["cells"].push_back(cell_json(cell));
  if (attempt.child_run_id) json["child_run_id"] = *attempt.child_run_id;
  return to_text(json);
}

}  // namespace rowcall::service
