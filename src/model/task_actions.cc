// The settings of each type of task.
#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "model/dbt_commands.h"
#include "model/names.h"
#include "model/reference_syntax.h"
#include "model/references.h"
#include "model/task_reader.h"

namespace rowcall::model {
namespace {

using Action = decltype(Task::action);

// Where inline SQL begins, so that its errors point into the job's file. Escaped and folded lines are not the
// file's lines, so such text counts its own.
Place origin_of_inline(const Node& node) {
  if (node.spot.source == nullptr) return {"query_text", 1, 1};
  Place place = node.spot.place();
  const std::string_view written = node.spot.source->text().substr(node.spot.offset);
  if (written.starts_with('|')) {
    const std::string_view body = written.substr(std::min(written.find('\n'), written.size() - 1) + 1);
    return {place.file, place.line + 1, static_cast<int>(std::min(body.find_first_not_of(' '), body.size())) + 1};
  }
  const bool is_one_line =
      node.text.find('\n') == std::string::npos && written.substr(0, node.text.size()).find('\n') == std::string::npos;
  if (!is_one_line) return {fmt::format("{}:{}:query_text", place.file, place.line), 1, 1};
  if (written.starts_with('"') || written.starts_with('\'')) ++place.column;
  return place;
}

const Node* first_gap(const Node& node) {
  for (const Node& child : node.children) {
    if (const Node* gap = child.gap ? &child : first_gap(child)) return gap;
  }
  return nullptr;
}

// The position of the item in which the text of a list passes that many characters.
std::optional<std::size_t> item_at(std::string_view list, std::size_t characters) try {
  const std::string_view start = first_characters(list, characters);
  const std::vector<std::string> items = json_elements(list);
  const auto is_content = [](char each) { return std::isspace(static_cast<unsigned char>(each)) == 0; };
  auto left = std::ranges::count_if(start, is_content);  // The items are compact, and the list may not be.
  for (std::size_t index = 0; index < items.size(); ++index) {
    left -= std::ranges::count_if(items[index], is_content) + 1;
    if (left <= 0) return index;
  }
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // It has references, or is reported as wrong.
}

}  // namespace

void TaskReader::read_action(Node& type) {
  draft_.type = type.key;
  if (fields_.map(&type) == nullptr) return;
  Action& action = draft_.task.action;
  if (type.key == "sql_task") {
    action = read_sql(type);
  } else if (type.key == "notebook_task") {
    action = read_notebook(type);
  } else if (type.key == "spark_python_task") {
    action = read_script(type);
  } else if (type.key == "python_wheel_task") {
    action = read_wheel(type);
  } else if (type.key == "dbt_task") {
    action = read_dbt(type);
  } else if (type.key == "condition_task") {
    action = read_condition(type);
  } else if (type.key == "run_job_task") {
    action = read_run_job(type);
  } else if (type.key == "for_each_task") {
    action = read_loop(type);
  } else {
    unsupported(type, type.key);
  }
}

void TaskReader::unsupported(const Node& node, std::string_view what) {
  fields_.lack(problem_at(node.name_spot(), "UNSUPPORTED_TASK", fmt::format("Rowcall cannot run a {}", what),
                          "choose the other tasks with --only", Severity::warning));
}

bool TaskReader::in_git(Node& settings) {
  static constexpr std::string_view sources[] = {"WORKSPACE", "GIT"};
  const bool has_repository = job_.settings.find("git_source") != nullptr;
  return fields_.choice(settings.find("source"), sources).value_or(has_repository ? 1 : 0) == 1;
}

std::string TaskReader::read_template(Node* setting) {
  if (fields_.text(setting) == nullptr) return "";
  if (setting->text.find("{{") != std::string::npos) draft_.templates.push_back(setting);
  return setting->text;
}

std::vector<std::string> TaskReader::read_positional(Node* settings) {
  std::vector<std::string> parameters;
  for (Node& parameter : fields_.elements(settings)) parameters.push_back(read_template(&parameter));
  return parameters;
}

TextMap TaskReader::read_named(Node* settings) {
  TextMap parameters;
  for (Node& parameter : fields_.members(settings)) {
    if (parameter.is_null()) {
      report_.warn(parameter.spot, "NO_EFFECT", fmt::format("'{}' has no value, so it is not passed", parameter.key),
                   "write \"\" for empty text");
      continue;
    }
    const std::string& text = parameters[parameter.key] = read_template(&parameter);
    if (!job_.parameters.contains(parameter.key)) continue;
    for (auto found = next_reference(text); found; found = next_reference(text, found->end())) {
      if (found->subject != Subject::input && found->subject != Subject::input_key) continue;
      report_.warn(parameter.name_spot(), "HIDDEN_INPUT",
                   fmt::format("the job parameter '{}' wins over this one, so every iteration gets the job's value "
                               "and never {}",
                               parameter.key, found->text),
                   "rename one of the two");
      break;
    }
  }
  return parameters;
}

void TaskReader::note_warehouse(const Node& id) {
  if (!id.is_null() && id.text != "default" && !surroundings_.has_warehouse(id.text))
    report_.ignore(id.key, id.name_spot());
}

SqlTask TaskReader::read_sql(Node& settings) {
  fields_.check_names(settings, {"warehouse_id", "parameters", "query", "file", "alert", "dashboard"});
  note_warehouse(settings["warehouse_id"]);
  if (settings.find("warehouse_id") == nullptr) {
    report_.not_portable(settings.name_spot(), "MISSING_WAREHOUSE", "Databricks needs a warehouse_id in a sql_task",
                         "add \"warehouse_id\": \"default\" until you have one");
  }
  SqlTask sql{.parameters = read_named(settings.find("parameters"))};
  std::vector<Node*> sources;
  for (const std::string_view name : {"query", "file", "alert", "dashboard"}) {
    if (Node* found = settings.find(name)) sources.push_back(found);
  }
  if (sources.size() != 1) {
    report_.error(settings.name_spot(), "INVALID_TASK", "a sql_task needs exactly one of 'file' and 'query'",
                  R"(for example "file": {"path": "report.sql"})");
    return sql;
  }
  Node& source = *sources.front();
  if (source.is_scalar()) {
    report_.error(source.spot, "INVALID_VALUE", fmt::format("'{}' must be a map, but it is text", source.key),
                  source.key == "file" ? "put the path under 'path'" : "put it under 'query_id' or 'query_text'");
  } else if (fields_.map(&source) == nullptr) {
    return sql;
  } else if (source.key == "file") {
    fields_.check_names(source, {"path", "source"});
    locate(fields_.required(source, "path"),
           [&](const Node& path) { sql.code = surroundings_.sql_file(path, in_git(source)); });
  } else if (source.key == "query") {
    sql.code = read_query(source);
  } else {
    unsupported(source, "SQL " + source.key);
  }
  return sql;
}

Code TaskReader::read_query(Node& query) {
  fields_.check_names(query, {"query_id", "query_text"});
  Code code;
  if ((query.find("query_id") == nullptr) == (query.find("query_text") == nullptr)) {
    report_.error(query.name_spot(), "INVALID_TASK", "'query' needs exactly one of 'query_id' and 'query_text'");
  } else if (const Node* text = fields_.text(query.find("query_text"))) {
    report_.not_portable(text->name_spot(), "INLINE_SQL", "Databricks' Jobs API has no query_text",
                         "to deploy this job there, move the SQL to a file and name it in file.path");
    code = {text->text, origin_of_inline(*text)};
  } else {
    locate(query.find("query_id"), [&](const Node& id) { code = surroundings_.saved_query(id); });
  }
  return code;
}

NotebookTask TaskReader::read_notebook(Node& settings) {
  fields_.check_names(settings, {"notebook_path", "base_parameters", "source", "warehouse_id"});
  NotebookTask notebook;
  locate(fields_.required(settings, "notebook_path"),
         [&](const Node& path) { notebook = surroundings_.notebook(path, in_git(settings)); });
  notebook.parameters = read_named(settings.find("base_parameters"));
  const Node& warehouse = settings["warehouse_id"];
  notebook.sql_only = warehouse.gap || (!warehouse.text.empty() && !surroundings_.has_warehouse(warehouse.text));
  note_warehouse(warehouse);
  return notebook;
}

ScriptTask TaskReader::read_script(Node& settings) {
  fields_.check_names(settings, {"python_file", "parameters", "source"});
  ScriptTask script{.parameters = read_positional(settings.find("parameters"))};
  locate(fields_.required(settings, "python_file"), [&](const Node& path) {
    Code code = surroundings_.script(path, in_git(settings));
    script.file = std::move(code.origin.file);
    script.text = std::move(code.text);
  });
  return script;
}

WheelTask TaskReader::read_wheel(Node& settings) {
  fields_.check_names(settings, {"package_name", "entry_point", "parameters", "named_parameters"});
  WheelTask wheel{.parameters = read_positional(settings.find("parameters"))};
  if (const Node* package = fields_.text(fields_.required(settings, "package_name"))) wheel.package = package->text;
  if (const Node* entry = fields_.text(fields_.required(settings, "entry_point"))) wheel.entry_point = entry->text;
  if (Node* named = settings.find("named_parameters")) {
    TextMap parameters = read_named(named);
    if (wheel.parameters.empty()) {
      wheel.named_parameters = std::move(parameters);
    } else if (!parameters.empty()) {
      report_.error(named->name_spot(), "INVALID_TASK",
                    "a python_wheel_task cannot have both parameters and named_parameters", "keep one of them");
    }
  }
  return wheel;
}

DbtTask TaskReader::read_dbt(Node& settings) {
  fields_.check_names(
      settings, {"project_directory", "commands", "schema", "catalog", "warehouse_id", "profiles_directory", "source"});
  DbtTask dbt{.commands = read_dbt_commands(settings)};
  const bool is_in_git = in_git(settings);
  Node root = Node::of_text("", settings.name_spot());
  const bool is_at_root = is_in_git && settings.find("project_directory") == nullptr;
  locate(is_at_root ? &root : fields_.required(settings, "project_directory"),
         [&](const Node& path) { dbt.project_folder = surroundings_.dbt_project(path, is_in_git); });
  read_dbt_profile(settings, dbt);
  return dbt;
}

std::vector<std::string> TaskReader::read_dbt_commands(Node& settings) {
  Node* list = fields_.required(settings, "commands");
  if (list != nullptr && list->is_list() && list->children.empty()) {
    report_.error(list->name_spot(), "INVALID_VALUE", "a dbt_task needs at least one command", "for example: dbt run");
  } else if (list != nullptr && list->children.size() > dbt_commands_max) {
    report_.not_portable(list->name_spot(), "OVER_DATABRICKS_LIMIT", "Databricks allows 10 commands in a dbt_task");
  }
  std::vector<std::string> commands;
  for (Node& command : fields_.elements(list)) {
    locate(&command, [&](const Node& /*text*/) {
      resolve_dbt_command(commands.emplace_back(read_template(&command)), std::identity());
    });
  }
  return commands;
}

void TaskReader::read_dbt_profile(Node& settings, DbtTask& dbt) {
  const Node& warehouse = settings["warehouse_id"];
  note_warehouse(warehouse);
  const bool has_warehouse = warehouse.gap || !warehouse.text.empty();
  if (!has_warehouse) dbt.profiles_folder.emplace();
  const auto read = [&](std::string_view name, bool applies, auto& value) {
    locate(settings.find(name), [&](const Node& setting) {
      if (setting.text.empty()) return;
      if (!applies && name == "schema") {
        report_.warn(setting.name_spot(), "NO_EFFECT", "without a warehouse_id, the schema is that of the profile");
      } else if (!applies) {
        throw Error("INVALID_TASK", fmt::format("a dbt_task can have a {} only {} a warehouse_id", name,
                                                has_warehouse ? "without" : "with"));
      } else if (next_reference(setting.text)) {
        throw Error({.code = "UNSUPPORTED_REFERENCE",
                     .message = fmt::format("the {} of a dbt_task holds a reference", name),
                     .hint = "pass the value in --vars",
                     .severity = Severity::warning});
      } else {
        value = setting.text;
      }
    });
  };
  read("catalog", has_warehouse, dbt.catalog);
  read("schema", has_warehouse, dbt.schema);
  read("profiles_directory", !has_warehouse, dbt.profiles_folder);
}

ConditionTask TaskReader::read_condition(Node& settings) {
  fields_.check_names(settings, {"op", "left", "right"});
  const ConditionTask condition{
      static_cast<Comparison>(fields_.choice(fields_.required(settings, "op"), comparison_names).value_or(0)),
      read_template(fields_.required(settings, "left")), read_template(fields_.required(settings, "right"))};
  if (condition.comparison == Comparison::equal || condition.comparison == Comparison::not_equal) return condition;
  for (const Node* operand : {&settings["left"], &settings["right"]}) {
    const std::string_view text = trim(operand->text);
    double number = 0;
    const bool is_number = !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    if (operand->is_scalar() && !is_number && !next_reference(text)) {
      report_.warn(operand->spot, "NOT_A_NUMBER",
                   fmt::format("{} compares numbers, and '{}' is not one", settings["op"].text, text),
                   "only EQUAL_TO and NOT_EQUAL compare text");
    }
  }
  return condition;
}

RunJobTask TaskReader::read_run_job(Node& settings) {
  fields_.check_names(settings,
                      {"job_id", "job_parameters", "notebook_params", "sql_params", "python_named_params",
                       "python_params", "dbt_commands"},
                      {"pipeline_params", "jar_params", "spark_submit_params"});
  // They would let whoever may run a job choose its code.
  if (const Node& commands = settings["dbt_commands"]; !commands.children.empty())
    unsupported(commands, "run_job_task with dbt_commands");
  RunJobTask child{
      .parameters = read_named(settings.find("job_parameters")),
      .task_parameters = {read_named(settings.find("notebook_params")), read_named(settings.find("sql_params")),
                          read_named(settings.find("python_named_params")),
                          read_positional(settings.find("python_params"))}};
  Node* id = fields_.required(settings, "job_id");
  locate(id, [&](const Node& text) { child.job_id = surroundings_.job(text); });
  if (child.job_id != 0) id->set_value(Node::of_integer(child.job_id, id->spot));
  return child;
}

ForEachTask TaskReader::read_loop(Node& settings) {
  constexpr int databricks_concurrency_max = 100;
  fields_.check_names(settings, {"inputs", "concurrency", "task"});
  if (Node* inputs = settings.find("inputs"); inputs != nullptr && inputs->is_list()) {
    report_.not_portable(inputs->name_spot(), "NOT_PORTABLE",
                         "Databricks takes inputs only as text, and this is a list",
                         "write it as JSON in quotes, such as '[1, 2]'");
    const Node* gap = first_gap(*inputs);
    inputs->set_value(gap != nullptr ? *gap : Node::of_text(to_json(*inputs), inputs->spot));
  }
  ForEachTask loop{.inputs = read_template(fields_.required(settings, "inputs"))};
  loop.concurrency =
      static_cast<int>(fields_.integer(settings.find("concurrency"), 1, limits::loop_concurrency).value_or(1));
  if (loop.concurrency > databricks_concurrency_max) {
    report_.not_portable(settings["concurrency"].spot, "OVER_DATABRICKS_LIMIT",
                         "Databricks allows a concurrency of at most 100");
  }
  if (is_nested_) {
    report_.error(settings.name_spot(), "NESTED_LOOP", "a for_each_task cannot be nested in another",
                  "move the inner loop to a job of its own, and start that with run_job_task");
  }
  Task nested;
  if (Node* nested_settings = fields_.map(fields_.required(settings, "task"))) {
    Fields nested_fields(report_);
    draft_.nested.push_back(TaskReader(job_, surroundings_, nested_fields, true).read(*nested_settings));
    nested = std::move(draft_.nested.back().task);
    draft_.nested.back().task = {.key = nested.key};
  }
  if (settings["inputs"].is_scalar()) check_inputs(settings["inputs"], nested);
  loop.task = std::make_shared<const Task>(std::move(nested));
  return loop;
}

void TaskReader::check_inputs(const Node& inputs, const Task& nested) {
  constexpr std::size_t databricks_length_max = 5000;
  if (first_characters(inputs.text, databricks_length_max).size() < inputs.text.size()) {
    std::string message = "Databricks allows 5,000 characters in inputs";
    if (const auto index = item_at(inputs.text, databricks_length_max))
      message += fmt::format(", and row {} ({}) passes that", *index,
                             first_characters(json_elements(inputs.text)[*index], 80));
    report_.not_portable(inputs.spot, "OVER_DATABRICKS_LIMIT", std::move(message),
                         "read the list from a table or a task value");
  }
  for (auto found = next_reference(inputs.text); found; found = next_reference(inputs.text, found->end())) {
    if (found->subject != Subject::literal) return;
  }
  try {
    check_input_keys(inputs, parse_inputs(inputs.text), input_keys(nested));
  } catch (const Error& error) {
    report_.error(inputs.spot, error.problem().code, error.problem().message, error.problem().hint);
  }
}

void TaskReader::check_input_keys(const Node& inputs, const std::vector<std::string>& items,
                                  const std::vector<std::string>& wanted) {
  for (std::size_t i = 0; i < items.size() && !wanted.empty(); ++i) {
    std::set<std::string> keys;
    if (items[i].starts_with('{')) {
      for (auto& [key, value] : json_members(items[i])) keys.insert(std::move(key));
    }
    for (const std::string& key : wanted) {
      if (keys.contains(key)) continue;
      return report_.warn(
          inputs.spot, "MISSING_INPUT_KEY",
          fmt::format("item {} has no key '{}' for {{{{input.{}}}}}, so its iteration will fail", i, key, key),
          keys.empty() ? "{{input}} gives the whole item"
                       : report_.suggest(key, [&] { return std::vector<std::string>(keys.begin(), keys.end()); }));
    }
  }
}

}  // namespace rowcall::model
