#include "service/views/iteration_export.h"

#include <algorithm>

#include <fmt/chrono.h>

#include "base/json_text.h"
#include "service/views/run_states.h"

namespace rowcall::service {

void IterationExport::add(const IterationRecord& iteration) {
  const engine::Progress& progress = iteration.progress;
  const bool has_started = progress.start_time != 0;
  const std::chrono::sys_time<std::chrono::milliseconds> start{std::chrono::milliseconds(progress.start_time)};
  const auto& attempt = iteration.attempt;
  std::vector<std::string> values{
      std::to_string(iteration.index),
      json_quote(iteration_state_name(progress)),
      has_started ? fmt::format("\"{:%FT%TZ}\"", start) : "null",
      has_started && has_ended(progress.state) ? std::to_string(progress.end_time - progress.start_time) : "null",
      std::to_string(progress.attempts),
      attempt && attempt->error ? json_quote(attempt->error->text()) : "null"};
  const std::string row = iteration.input.starts_with('{') ? iteration.input : R"({"input":)" + iteration.input + "}";
  for (const auto& [name, value] : json_members(row)) {
    const std::size_t position = position_of(name);
    values.resize(table.columns.size(), "null");
    if (value != "null") values[position] = json_quote(json_unquote(value));
  }
  for (std::size_t at = 0; at < values.size(); ++at) values[at].insert(0, json_quote(table.columns[at].name) + ":");
  table.rows.push_back("{" + join(values, ",") + "}");
}

std::size_t IterationExport::position_of(const std::string& name) {
  const auto [position, is_new] = positions_.emplace(name, table.columns.size());
  if (!is_new) return position->second;
  std::string shown = name;
  while (std::ranges::any_of(table.columns, [&](const Column& each) { return equals_ignoring_case(each.name, shown); }))
    shown.insert(0, "input_");
  table.columns.push_back({shown, "STRING"});
  return position->second;
}

}  // namespace rowcall::service
