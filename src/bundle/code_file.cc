#include "bundle/code_file.h"

#include <fmt/format.h>

#include "base/json.h"
#include "bundle/paths.h"
#include "model/notebook.h"

namespace rowcall::bundle {

bool is_code_file(const fs::path& file) {
  const std::string extension = extension_of(file);
  return (extension == ".py" || extension == ".sql" || extension == ".ipynb") && is_file(file);
}

std::string job_of_code_file(const fs::path& file, const TextMap& parameters) {
  const model::Code code{read_text_file(file), {file, 1, 1}};
  const std::string path = "./" + file.filename().string();
  const bool is_sql = extension_of(file) == ".sql";
  Json task{{"task_key", "main"}};
  if (model::is_notebook(code) || (!is_sql && code.text.find("dbutils.widgets") != std::string::npos)) {
    task["notebook_task"] = {{"notebook_path", path}};
  } else if (is_sql) {
    task["sql_task"] = {{"warehouse_id", "default"}, {"file", {{"path", path}}}};
  } else {
    Json arguments = Json::array();  // References, so that no value is taken for one.
    for (const auto& [name, value] : parameters)
      arguments.push_back(fmt::format("--{0}={{{{job.parameters.{0}}}}}", name));
    task["spark_python_task"] = {{"python_file", path}, {"parameters", std::move(arguments)}};
  }
  Json declared = Json::array();
  for (const auto& [name, value] : parameters) declared.push_back({{"name", name}, {"default", ""}});
  return Json{{"name", file.filename().string()}, {"parameters", std::move(declared)}, {"tasks", Json::array({task})}}
      .dump(1);
}

}  // namespace rowcall::bundle
