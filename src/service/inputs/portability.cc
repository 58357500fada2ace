#include "service/inputs/portability.h"

#include <fmt/format.h>

namespace rowcall::service {
namespace {

std::string name_row(const std::vector<std::string>& items, std::size_t index) {
  const std::string_view start = first_characters(items[index], 80);
  return fmt::format("row {} ({}{})", index, start, start.size() < items[index].size() ? "..." : "");
}

}  // namespace

std::vector<std::string> input_excesses(const model::Task& loop, const std::vector<std::string>& items,
                                        std::int64_t total) {
  const std::string& inputs = loop.loop()->inputs;
  std::vector<std::string> excesses;
  if (inputs.find("{{") == std::string::npos) return excesses;  // Validation has measured a literal list.
  const bool is_sql = model::rows_source(inputs).has_value();
  if (is_sql && total > databricks_rows_max) {
    excesses.push_back(fmt::format(
        "Loop '{}' has {} rows. Databricks keeps {} rows of a SQL task, so it would lose {} and all after it.",
        loop.key, with_commas(total), with_commas(databricks_rows_max), name_row(items, databricks_rows_max)));
  }
  const bool is_from_task = !model::source_tasks(inputs).empty();
  const std::size_t bytes_max = is_from_task ? 48 * 1024 : 10'000;
  std::size_t bytes = 1;
  for (std::size_t index = 0; index < items.size(); ++index) {
    bytes += items[index].size() + 1;
    if (bytes <= bytes_max) continue;
    excesses.push_back(fmt::format("The inputs of loop '{}' pass Databricks' limit of {} at {}.", loop.key,
                                   is_from_task ? "48 KB" : "10,000 characters", name_row(items, index)));
    break;
  }
  return excesses;
}

std::optional<std::string> argument_excess(const model::Task& task, const model::Arguments& arguments) {
  if (!std::holds_alternative<model::NotebookTask>(task.action)) return std::nullopt;
  std::size_t bytes = 0;
  for (const auto& [name, value] : arguments.named) bytes += name.size() + value.size();
  if (bytes <= std::size_t{1024} * 1024) return std::nullopt;
  return fmt::format("The parameters of task '{}' pass Databricks' limit of 1 MB.", task.key);
}

}  // namespace rowcall::service
