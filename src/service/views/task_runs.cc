#include "service/views/task_runs.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json_text.h"
#include "model/compute.h"
#include "service/storage/existing.h"
#include "service/views/run_json.h"
#include "service/views/run_states.h"

namespace rowcall::service {
namespace {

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

Json settings_of(const model::Task* task, const std::string& key) {
  Json settings = task != nullptr ? parse_json(task->settings_json) : Json::object();
  settings["task_key"] = key;
  settings.erase(model::on_cluster_of_loop);
  settings.emplace("run_if", "ALL_SUCCESS");
  return settings;
}

Json attempt_entry(Json entry, const store::AttemptRecord& attempt) {
  entry["run_id"] = store::attempt_run_id(attempt.id);
  entry["attempt_number"] = attempt.number;
  add_state(entry, attempt.state, phase_of(attempt.state, false), attempt.error ? attempt.error->text() : "");
  add_times(entry, attempt.state, attempt.start_time, attempt.end_time, "execution_duration");
  if (attempt.child_run_id) entry["run_job_output"] = {{"run_id", *attempt.child_run_id}};
  if (attempt.result && entry.contains("condition_task")) entry["condition_task"]["outcome"] = *attempt.result;
  return entry;
}

Json resolved_values(const Json& entry, const model::Arguments& arguments) {
  const auto under = [&](const char* type, const char* name, const Json& values) {
    return Json{{type, {{name, values}}}};
  };
  if (entry.contains("notebook_task")) return under("notebook_task", "base_parameters", arguments.named);
  if (entry.contains("sql_task")) return under("sql_task", "parameters", arguments.named);
  if (entry.contains("run_job_task")) return under("run_job_task", "job_parameters", arguments.named);
  if (entry.contains("spark_python_task")) return under("spark_python_task", "parameters", arguments.positional);
  if (entry.contains("dbt_task")) return under("dbt_task", "commands", arguments.positional);
  if (entry.contains("condition_task")) return {{"condition_task", arguments.named}};
  if (!entry.contains("python_wheel_task")) return Json::object();
  return {{"python_wheel_task", {{"parameters", arguments.positional}, {"named_parameters", arguments.named}}}};
}

void add_iterations(Json& json, store::Store& store, const TaskRun& loop, const TaskRunOptions& options) {
  constexpr int page_size = 100;
  auto attempts = store.attempts_from(loop.task.id, options.first_index, options.first_number, page_size + 1);
  if (attempts.size() > page_size) {
    json["next_page_token"] = fmt::format("{}.{}", attempts.back().first, attempts.back().second.number);
    attempts.pop_back();
  }
  const Json settings = settings_of(loop.settings(), *loop.task.nested_key);
  Json& entries = json["iterations"] = Json::array();
  for (const auto& [index, attempt] : attempts) {
    Json& entry = entries.emplace_back(attempt_entry(settings, attempt));
    entry["index"] = index;
    if (options.with_resolved_values) entry["resolved_values"] = resolved_values(entry, store.arguments(attempt.id));
  }
}

Json query_result(const Table& table) {
  Json json{{"columns", Json::array()}, {"rows", Json::array()}, {"truncated", table.cut}};
  for (const Column& column : table.columns) json["columns"].push_back({{"name", column.name}, {"type", column.type}});
  for (const std::string& row : table.rows) json["rows"].push_back({{"values", raw_json(json_texts_of_row(row))}});
  return json;
}

}  // namespace

std::vector<Json> task_entries(store::Store& store, const model::Job& job, const store::TaskRecord& task,
                               bool with_resolved_values) {
  Json settings = settings_of(task.position ? &job.tasks.at(*task.position) : nullptr, task.key);
  const engine::Progress& progress = task.state.progress;
  const auto attempts = store.attempts(task.id, engine::whole_task);
  std::vector<Json> entries;
  entries.reserve(attempts.size() + 1);
  for (const store::AttemptRecord& attempt : attempts) {
    Json& entry = entries.emplace_back(attempt_entry(settings, attempt));
    if (with_resolved_values) entry["resolved_values"] = resolved_values(entry, store.arguments(attempt.id));
  }
  if (!task.nested_key && !attempts.empty() && attempts.back().state == progress.state) return entries;
  Json& entry = entries.emplace_back(std::move(settings));
  entry["run_id"] = store::task_run_id(task.id);
  entry["attempt_number"] = task.nested_key ? std::max(progress.attempts - 1, 0) : progress.attempts;
  add_state(entry, progress.state, phase_of(progress.state, false), task.state.message);
  add_times(entry, progress.state, progress.start_time, progress.end_time, "execution_duration");
  if (task.nested_key) entry["for_each_task"]["stats"] = loop_stats(store, task);
  return entries;
}

const model::Task* TaskRun::settings() const { return task.position ? &job->tasks.at(*task.position).body() : nullptr; }

TaskRun existing_task_run(const Reading& reading, store::Id id) {
  store::Store& store = reading.store;
  const auto placement = store.locate(id);
  if (!placement) throw UsageError("RUN_NOT_FOUND", fmt::format("there is no run {}", id));
  TaskRun found{*placement, existing_run(store, placement->run_id)};
  found.job = stored_job(store, found.run);
  const std::vector<store::TaskRecord> tasks = store.tasks(found.run.id);
  found.task = *std::ranges::find(tasks, placement->task_id, &store::TaskRecord::id);
  found.attempt = placement->number ? store.find_attempt(found.task.id, placement->index, *placement->number)
                                    : standing_attempt(store, found.task);
  return found;
}

Json task_run_document(const Reading& reading, const TaskRun& found, const TaskRunOptions& options) {
  store::Store& store = reading.store;
  const store::Placement& placement = found.placement;
  const bool is_iteration = placement.index != engine::whole_task;
  const std::string key = is_iteration ? found.task.nested_key.value_or(found.task.key) : found.task.key;
  Json entry = placement.number ? attempt_entry(settings_of(found.settings(), key), *found.attempt)
                                : task_entries(store, *found.job, found.task).back();
  if (options.with_resolved_values && found.attempt)
    entry["resolved_values"] = resolved_values(entry, store.arguments(found.attempt->id));

  Json json = run_summary(found.run, true);
  json.erase("run_duration");
  for (const char* name : {"attempt_number", "state", "status", "start_time", "end_time", "execution_duration"})
    json[name] = entry[name];
  json["run_id"] = json["number_in_job"] = json["original_attempt_run_id"] =
      placement.number ? entry["run_id"] : Json(store::task_run_id(found.task.id));
  json["run_name"] = key;
  if (placement.number > 0) {
    json["trigger"] = "RETRY";
    json["original_attempt_run_id"] = store::attempt_run_id(store.attempts(found.task.id, placement.index).front().id);
  }
  json["tasks"] = Json::array({std::move(entry)});
  if (found.task.nested_key && !placement.number) add_iterations(json, store, found, options);
  return json;
}

Json task_run_output(const Reading& reading, const TaskRun& found) {
  Json json = Json::object();
  if (!found.attempt) {
    if (engine::fell_short(found.task.state.progress.state)) json["error"] = found.task.state.message;
    return json;
  }
  const model::Output output = reading.store.output(found.attempt->id);
  std::string logs;
  for (const model::CellOutput& cell : output.cells) {
    if (!cell.error.empty()) json["error_trace"] = cell.error;
    for (const auto& shown : cell.shown) {
      if (const auto* printed = std::get_if<model::Printed>(&shown)) logs += printed->text;
    }
  }
  if (const auto& error = found.attempt->error) {
    json["error"] = error->code == "PYTHON_ERROR" ? error->message : summarize({error->code, error->message});
    if (!json.contains("error_trace") && !error->place.empty()) json["error_trace"] = error->place;
  }
  json["logs"] = logs;
  json["logs_truncated"] = output.cut;
  if (found.attempt->child_run_id) json["run_job_output"] = {{"run_id", *found.attempt->child_run_id}};
  const model::Task* task = found.settings();
  if (task == nullptr) return json;
  if (std::holds_alternative<model::NotebookTask>(task->action)) {
    json["notebook_output"] = output.result ? Json{{"result", *output.result}, {"truncated", false}} : Json::object();
  } else if (const auto* sql = std::get_if<model::SqlTask>(&task->action)) {
    const Json settings = parse_json(task->settings_json)["sql_task"];
    Json& sql_output = json["sql_output"][settings.contains("file") ? "file_output" : "query_output"];
    sql_output = {{"query_text", sql->code.text}, {"warehouse_id", settings.value("warehouse_id", Json())}};
    if (const Table* table = model::last_table(output)) sql_output["query_result"] = query_result(*table);
  }
  return json;
}

}  // namespace rowcall::service
