#include "service/views/run_json.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_text.h"
#include "model/cell_places.h"
#include "service/storage/existing.h"
#include "service/views/run_states.h"
#include "service/views/run_view.h"
#include "service/views/task_runs.h"

namespace rowcall::service {
namespace {

using engine::State;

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

Json overriding_parameters(const model::TaskParameters& given) {
  Json json = Json::object();
  if (!given.notebook.empty()) json["notebook_params"] = given.notebook;
  if (!given.sql.empty()) json["sql_params"] = given.sql;
  if (!given.python_named.empty()) json["python_named_params"] = given.python_named;
  if (!given.python.empty()) json["python_params"] = given.python;
  if (!given.dbt.empty()) json["dbt_commands"] = given.dbt;
  return json;
}

Json repair_history(store::Store& store, store::Id run_id, const Json& task_entries) {
  Json history = Json::array();
  for (const store::PassRecord& pass : store.passes(run_id)) {
    Json& entry = history.emplace_back(Json{{"type", pass.number == 0 ? "ORIGINAL" : "REPAIR"}});
    if (pass.number > 0) entry["id"] = pass.number;
    add_state(entry, pass.state, phase_of(pass.state, true), "");
    entry["start_time"] = pass.start_time;
    entry["end_time"] = pass.end_time;
    entry["task_run_ids"] = Json::array();
    for (const Json& task : task_entries) {
      const auto start = task["start_time"].get<Millis>();
      if (start >= pass.start_time && (pass.end_time == 0 || start <= pass.end_time))
        entry["task_run_ids"].push_back(task["run_id"]);
    }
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

std::string placed(const std::string& error, const std::vector<model::CellOutput>& cells, OutputForm form) {
  return form.places_in_cells ? model::with_places_in_cells(error, cells) : error;
}

Json time_or_null(Millis time) { return time != 0 ? Json(time) : Json(); }

std::string interruption_message(const store::RunRecord& run) {
  if (!run.overtaken_by) return "The run was interrupted. Finish it with `rowcall resume`.";
  return fmt::format(
      "The run was interrupted, and run {0} of its job has overtaken it. Going on could put older data over that "
      "one's, "
      "so it waits for `rowcall resume {1}` or `rowcall runs cancel {1}`.",
      *run.overtaken_by, run.id);
}

}  // namespace

Json cell_json(const model::CellOutput& cell, const std::vector<model::CellOutput>& all, OutputForm form) {
  Json json{{"language", cell.language},
            {"title", cell.title},
            {"source", cell.source},
            {"outputs", Json::array()},
            {"error", cell.error.empty() ? Json() : Json(placed(cell.error, all, form))}};
  for (const auto& shown : cell.shown) {
    if (const auto* text = std::get_if<model::Printed>(&shown)) {
      json["outputs"].push_back({{"type", text->is_stderr ? "stderr" : "stdout"}, {"text", text->text}});
      continue;
    }
    if (const auto* other = std::get_if<model::Displayed>(&shown)) {
      json["outputs"].push_back({{"type", other->type}, {"text", other->text}, {"content", other->content}});
      continue;
    }
    Table table = std::get<Table>(shown);
    if (form.rows_as_texts) std::ranges::transform(table.rows, table.rows.begin(), json_texts_of_row);
    Json columns = Json::array();
    for (const Column& column : table.columns) columns.push_back({{"name", column.name}, {"type", column.type}});
    json["outputs"].push_back({{"type", "table"},
                               {"columns", columns},
                               {"rows", raw_json(json_array(table.rows))},
                               {"truncated", table.cut}});
  }
  return json;
}

void add_error_place(Json& json, std::string_view place, const std::vector<model::CellOutput>& cells) {
  if (const auto found = model::place_in_cells(place, cells))
    json["error_place"] = {{"cell", found->cell}, {"line", found->line}};
}

Json written_json(const std::vector<Written>& written) {
  Json list = Json::array();
  for (const Written& each : written) {
    list.push_back({{"target", each.target},
                    {"writes", each.is_certain ? Json(each.writes) : Json()},
                    {"rows", or_null(each.rows)}});
  }
  return list;
}

Json run_summary(const store::RunRecord& run, bool home_has_owner) {
  const engine::RunState& state = run.state;
  const bool is_submitted = !run.origin.settings.empty();
  Json json{{"run_id", run.id},
            {"job_id", run.job_id},
            {"job_run_id", run.id},
            {"number_in_job", run.id},
            {"run_name", run.name},
            {"run_type", is_submitted ? "SUBMIT_RUN" : "JOB_RUN"},
            {"attempt_number", 0},
            {"original_attempt_run_id", run.id},
            {"trigger", run.parent_run_id ? "RUN_JOB_TASK" : to_upper(run.request.trigger.type)}};
  if (run.parent_run_id) json["trigger_info"] = {{"run_id", *run.parent_run_id}};
  const bool is_winding_down = state.stop && !engine::has_ended(state.state);
  const bool interrupted = is_interrupted(run, home_has_owner);
  add_state(json, state.state, is_winding_down ? Phase{"TERMINATING", "TERMINATING"} : phase_of(state.state, true),
            interrupted ? interruption_message(run) : state.message);
  add_times(json, state.state, state.start_time, state.end_time, "run_duration");
  if (state.state == State::waiting && !interrupted) {
    const char* reason = "The job is at its limit of concurrent runs.";
    json["state"]["queue_reason"] = reason;
    json["status"]["queue_details"] = {{"code", "MAX_CONCURRENT_RUNS_REACHED"}, {"message", reason}};
  }
  json["interrupted"] = interrupted;
  if (run.overtaken_by) json["overtaken_by"] = *run.overtaken_by;
  return json;
}

Json RunView::summary() const {
  Json json = run_summary(*this, reading_.home_has_owner);
  if (state.repair_count == 0) return json;
  const Millis idle = idle_time();
  json["idle_duration"] = idle;
  json["run_duration"] = std::max<Millis>(json["run_duration"].get<Millis>() - idle, 0);
  return json;
}

Json RunView::document(bool with_resolved_values) const {
  store::Store& store = reading_.store;
  const RunRecord& run = *this;
  const auto job = stored_job(store, run);
  Json entries = Json::array();
  bool is_partial = run.request.inputs.has_value();
  for (const store::TaskRecord& task : store.tasks(run.id)) {
    for (Json& entry : task_entries(store, *job, task, with_resolved_values)) entries.push_back(std::move(entry));
    is_partial |= task.inputs.rows_left_out > 0;
    const auto changes = store.row_changes(task.id, run.state.repair_count);
    if (!changes.empty()) entries.back()["row_changes"] = raw_json(row_changes_json(changes));
  }
  Json json = summary();
  json["partial"] = is_partial;
  json["job_parameters"] = job_parameters(*job, run);
  if (Json given = overriding_parameters(run.request.task_parameters); !given.empty())
    json["overriding_parameters"] = std::move(given);
  json["repair_history"] = repair_history(store, run.id, entries);
  json["tasks"] = std::move(entries);
  json["warnings"] = warnings();
  if (const auto parent = waiting_parent()) json["parent_to_repair"] = *parent;
  return json;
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

Json iteration_summary(const store::IterationRecord& iteration) {
  const engine::Progress& progress = iteration.progress;
  const auto& attempt = iteration.attempt;
  Json json{{"index", iteration.index},
            {"input", raw_json(iteration.input)},
            {"state", iteration_state_name(progress)},
            {"attempts", progress.attempts},
            {"start_time", time_or_null(progress.start_time)},
            {"end_time", time_or_null(engine::has_ended(progress.state) ? progress.end_time : 0)},
            {"error", attempt && attempt->error ? Json(attempt->error->text()) : Json()}};
  if (attempt) json["run_id"] = store::attempt_run_id(attempt->id);
  if (attempt && attempt->child_run_id) json["child_run_id"] = *attempt->child_run_id;
  return json;
}

std::string TaskView::iteration_json(const IterationRecord& iteration) const {
  Json json = iteration_summary(iteration);
  json["output"] = output_summary(iteration.attempt ? output_of(*iteration.attempt) : model::Output{});
  return to_text(json);
}

std::string TaskView::attempt_json(const AttemptRecord& attempt, const model::Output& output, OutputForm form) const {
  const model::Arguments arguments = arguments_of(attempt);
  Json json{{"run_id", store::attempt_run_id(attempt.id)},
            {"attempt_number", attempt.number},
            {"state", engine::name_of(attempt.state)},
            {"start_time", attempt.start_time},
            {"end_time", time_or_null(attempt.end_time)},
            {"parameters", arguments.named},
            {"arguments", arguments.positional},
            {"error", attempt.error ? Json(placed(attempt.error->text(), output.cells, form)) : Json()},
            {"output", output_summary(output)},
            {"written", written_json(attempt.written)},
            {"cells", Json::array()}};
  for (const model::CellOutput& cell : output.cells) json["cells"].push_back(cell_json(cell, output.cells, form));
  if (attempt.error) add_error_place(json, attempt.error->place, output.cells);
  if (attempt.child_run_id) json["child_run_id"] = *attempt.child_run_id;
  return to_text(json);
}

}  // namespace rowcall::service
