#include "warehouse/journal/scripts.h"

#include <ranges>

#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {
namespace {

Json table_json(const Table& table) {
  Json columns = Json::array();
  for (const Column& column : table.columns) columns.push_back(Json::array({column.name, column.type}));
  return Json::array({std::move(columns), table.rows, table.cut});
}

Table table_in(const Json& json) {
  Table table{{}, json.at(1), json.at(2)};
  for (const Json& column : json.at(0)) table.columns.push_back({column.at(0), column.at(1)});
  return table;
}

Json remarks_json(const Remarks& remarks) { return Json::array({remarks.counts, remarks.notes, remarks.stream_lines}); }

Remarks remarks_in(const Json& json) {
  return {.counts = json.at(0), .notes = json.at(1), .stream_lines = json.size() > 2 ? json[2] : Json::array()};
}

Progress progress_in(const std::vector<Json>& steps, sql::ScriptState& state) {
  Progress progress{steps.back().at("done")};
  if (steps.back().contains("script")) state = read_script(steps.back()["script"].get<std::string>());
  for (const Json& step : steps | std::views::reverse) {
    if (step.contains("loop_rows")) read_rows(step["loop_rows"].get<std::string>(), state);
    if (step.contains("table") && !progress.result) progress.result = table_in(step["table"]);
  }
  progress.result_has_receipt = progress.result.has_value();
  return progress;
}

}  // namespace

std::optional<Table> execute_once(Track& track, const Script& script, sql::ScriptState& state, Remarks& remarks,
                                  const std::function<std::optional<Table>(Progress)>& run) {
  remarks = {};
  const Json end = track.once(call_of("execute", script), [&](const std::vector<Json>& steps) {
    if (!steps.empty()) remarks = remarks_in(steps.back().at("remarks"));
    const std::optional<Table> table = run(steps.empty() ? Progress{} : progress_in(steps, state));
    return Json::array({remarks_json(remarks), table ? table_json(*table) : Json()});
  });
  remarks = remarks_in(end.at(0));
  return end.at(1).is_null() ? std::nullopt : std::optional(table_in(end[1]));
}

Json step_of(const Progress& progress, const sql::ScriptState& state, const Remarks& remarks) {
  Json step{{"done", progress.statements_done + (state.is_running() ? 0 : 1)}, {"remarks", remarks_json(remarks)}};
  if (state.is_running()) step["script"] = stored_form(state);
  if (auto rows = stored_new_rows(state)) step["loop_rows"] = std::move(*rows);
  if (progress.result && !progress.result_has_receipt) step["table"] = table_json(*progress.result);
  return step;
}

Columns describe_once(Track& track, const Script& script, const std::function<Columns()>& describe) {
  const Json found = track.once(call_of("describe", script), [&](const auto& /*steps*/) {
    Columns columns = describe();
    return columns ? table_json({std::move(*columns)}) : Json();
  });
  return found.is_null() ? Columns() : table_in(found).columns;
}

}  // namespace rowcall::warehouse
