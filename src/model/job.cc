#include "model/job.h"

#include <fmt/format.h>

namespace rowcall::model {

std::optional<std::pair<std::string, std::string>> Compute::Entry::secret() const {
  constexpr std::string_view opening = "{{secrets/";
  if (!value.starts_with(opening) || !value.ends_with("}}")) return std::nullopt;
  const std::string path = value.substr(opening.size(), value.size() - opening.size() - 2);
  const std::size_t slash = path.find('/');
  if (slash == std::string::npos) return std::nullopt;
  return std::pair(path.substr(0, slash), path.substr(slash + 1));
}

Problem refusal_of_software(const Compute::Entry& software) {
  return {"UNSUPPORTED_FEATURE",
          fmt::format("Rowcall does not support a cluster's {}, which may change what a task does.", software.name)};
}

void TaskParameters::lay_over(TaskParameters below) {
  notebook.merge(below.notebook);
  sql.merge(below.sql);
  python_named.merge(below.python_named);
  if (python.empty()) python = std::move(below.python);
  if (dbt.empty()) dbt = std::move(below.dbt);
}

void change_body(Task& task, const std::function<void(Task&)>& change) {
  auto* loop = std::get_if<ForEachTask>(&task.action);
  if (loop == nullptr) return change(task);
  if (!loop->task) return;
  auto nested = std::make_shared<Task>(*loop->task);
  change(*nested);
  loop->task = std::move(nested);
}

}  // namespace rowcall::model
