#include "model/task_settings.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "model/compute.h"
#include "model/names.h"
#include "model/notifications.h"
#include "model/task_reader.h"

namespace rowcall::model {
namespace {

const std::vector<std::string> task_types = {"sql_task",          "notebook_task",  "spark_python_task",
                                             "python_wheel_task", "condition_task", "run_job_task",
                                             "for_each_task",     "dbt_task"};

// Databricks keeps adding types, so any such name is taken for one unless it looks like a slip.
bool is_task_type(const Node& member) {
  if (!member.key.ends_with("_task")) return false;
  if (std::ranges::count(task_types, member.key) > 0) return true;
  return member.key == "alert_task" || member.key == "spark_jar_task" || member.key == "spark_submit_task" ||
         !closest(member.key, task_types);
}

}  // namespace

TaskDraft TaskReader::read(Node& settings) {
  Task& task = draft_.task;
  draft_.key_spot = settings.spot;
  read_key(settings);
  task.place = draft_.key_spot.place();
  read_dependencies(settings);
  read_run_rules(settings);
  Node* type = find_type(settings);
  if (type != nullptr) read_action(*type);
  read_libraries(settings);
  read_body_compute(settings, type);
  read_notifications(settings);
  check_other_settings(settings, type);
  if (std::optional<Problem> lack = fields_.take_lack()) {
    Problem warning = *lack;
    warning.message += fmt::format(", so task '{}' fails if it is reached", task.key);
    report_.add(std::move(warning));
    lack->severity = Severity::error;
    task.action = UnsupportedTask{std::move(*lack)};
  }
  task.settings_json = to_json(settings);
  return std::move(draft_);
}

void TaskReader::read_key(Node& settings) {
  constexpr std::size_t databricks_length_max = 100;
  const Node* key = fields_.text(fields_.required(settings, "task_key"));
  if (key == nullptr) return;
  draft_.task.key = key->text;
  draft_.key_spot = key->spot;
  const auto allowed = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-'); };
  if (key->text.empty() || !std::ranges::all_of(key->text, allowed)) {
    report_.error(key->spot, "INVALID_VALUE", fmt::format("'{}' cannot be a task_key", key->text),
                  "use only the letters a to z, digits, '_' and '-'");
  } else if (key->text.size() > databricks_length_max) {
    report_.not_portable(key->spot, "OVER_DATABRICKS_LIMIT", "Databricks allows 100 characters in a task_key");
  }
}

void TaskReader::read_dependencies(Node& settings) {
  static constexpr std::string_view outcomes[] = {"false", "true"};
  std::set<std::pair<std::string_view, std::optional<std::size_t>>> seen;
  for (Node& entry : fields_.elements(settings.find("depends_on"))) {
    if (is_nested_) {
      return report_.warn(entry.spot, "NO_EFFECT", "a nested task's depends_on has no effect", "move it to the loop");
    }
    if (entry.is_scalar()) {
      report_.error(entry.spot, "INVALID_VALUE", "an entry of depends_on must be a map",
                    fmt::format("write {{\"task_key\": {}}}", json_quote(entry.text)));
      continue;
    }
    if (fields_.map(&entry) == nullptr) continue;
    fields_.check_names(entry, {"task_key", "outcome"});
    const Node* key = fields_.text(fields_.required(entry, "task_key"));
    const std::optional<std::size_t> outcome = fields_.choice(entry.find("outcome"), outcomes);
    // A target that repeats a dependency appends it again.
    if (key == nullptr || !seen.emplace(key->text, outcome).second) continue;
    draft_.task.depends_on.push_back({key->text, outcome ? std::optional(*outcome == 1) : std::nullopt});
    draft_.dependency_spots.push_back(key->spot);
  }
}

void TaskReader::read_run_rules(Node& settings) {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  Task& task = draft_.task;
  task.run_if = static_cast<RunIf>(fields_.choice(settings.find("run_if"), run_if_names).value_or(0));
  task.disabled = fields_.boolean(settings.find("disabled")).value_or(false);
  task.max_retries = static_cast<int>(fields_.integer(settings.find("max_retries"), -1, most).value_or(0));
  task.retry_interval_ms = fields_.integer(settings.find("min_retry_interval_millis"), 0, most).value_or(0);
  task.retry_on_timeout = fields_.boolean(settings.find("retry_on_timeout")).value_or(false);
  task.timeout_ms = 1000 * fields_.integer(settings.find("timeout_seconds"), 0, timeout_seconds_max).value_or(0);
  if (settings.find("for_each_task") == nullptr) return;
  constexpr const char* hint = "move it to the nested task, where it applies to each iteration";
  if (task.max_retries != 0) {
    report_.error(settings["max_retries"].name_spot(), "RETRIES_ON_LOOP",
                  "a for_each_task cannot be retried, but this one sets max_retries", hint);
  } else if (task.retry_interval_ms != 0 || task.retry_on_timeout) {
    const Node& setting = settings[task.retry_on_timeout ? "retry_on_timeout" : "min_retry_interval_millis"];
    report_.warn(setting.name_spot(), "NO_EFFECT", fmt::format("{} has no effect on a loop", setting.key), hint);
  }
}

Node* TaskReader::find_type(Node& settings) {
  Node* type = nullptr;
  for (Node& member : settings.children) {
    if (member.is_null() || !is_task_type(member)) continue;
    if (type != nullptr) {
      report_.error(member.name_spot(), "INVALID_TASK",
                    fmt::format("task '{}' has both {} and {}", draft_.task.key, type->key, member.key),
                    "a task has one type; make the other a task of its own");
      continue;
    }
    type = &member;
  }
  if (type == nullptr) {
    report_.error(draft_.key_spot, "INVALID_TASK", fmt::format("task '{}' does not say what to run", draft_.task.key),
                  "give it one of " + join(task_types, ", "));
  }
  return type;
}

void TaskReader::read_notifications(Node& settings) {
  Notifications read = model::read_notifications(settings, report_);
  if (!is_nested_) return void(draft_.task.notifications = std::move(read));
  const char* name = !read.webhooks.all().empty() ? "webhook_notifications"
                     : !read.emails.all().empty() ? "email_notifications"
                     : read.expected_ms > 0       ? "health"
                                                  : nullptr;
  if (name == nullptr) return;
  report_.warn(settings[name].name_spot(), "NO_EFFECT", "Rowcall does not notify of each iteration",
               "move this to the loop, whose notification lists the failed rows");
}

void TaskReader::check_other_settings(const Node& settings, const Node* type) {
  fields_.check_names(settings,
                      {"task_key",
                       "description",
                       "depends_on",
                       "run_if",
                       "disabled",
                       "max_retries",
                       "min_retry_interval_millis",
                       "retry_on_timeout",
                       "timeout_seconds",
                       "libraries",
                       "environment_key",
                       "sql_task",
                       "notebook_task",
                       "spark_python_task",
                       "python_wheel_task",
                       "dbt_task",
                       "condition_task",
                       "run_job_task",
                       "for_each_task",
                       "webhook_notifications",
                       "email_notifications",
                       "notification_settings",
                       "health",
                       "job_cluster_key",
                       "existing_cluster_id",
                       "new_cluster",
                       "environment_variables_key",
                       type != nullptr ? std::string_view(type->key) : "sql_task"},
                      {"compute", "compute_key", "disable_auto_optimization"});
  note_cluster_size(settings["new_cluster"], report_);
  const Node& cluster = settings["job_cluster_key"];
  const Node& existing = settings["existing_cluster_id"];
  if ((existing.gap || !existing.text.empty()) && surroundings_.cluster(existing) == nullptr) note_warehouse(existing);
  if (cluster.is_scalar() && !job_.clusters.contains(cluster.text) && !job_.settings["job_clusters"].gap) {
    report_.not_portable(cluster.spot, "UNKNOWN_CLUSTER",
                         fmt::format("job_clusters has no '{}', which Databricks would refuse", cluster.text),
                         report_.suggest(cluster.text, [&] {
                           return std::vector<std::string>(job_.clusters.begin(), job_.clusters.end());
                         }));
  }
}

// A nested task that names no compute has its loop's.
void TaskReader::read_body_compute(Node& settings, Node* type) {
  if (!names_compute(settings) || (type != nullptr && draft_.task.loop() != nullptr && names_compute((*type)["task"])))
    return;
  const auto find_file = [&](Node& setting) {
    std::string file;
    locate(&setting, [&](const Node& path) { file = surroundings_.variable_file(path); });
    return file;
  };
  change_body(draft_.task, [&](Task& body) {
    if (!body.runs_on_compute()) return;
    Node* existing = surroundings_.cluster(settings["existing_cluster_id"]);
    body.compute = read_compute(settings, job_.settings, existing, fields_, find_file);
    if (settings.find("for_each_task") != nullptr) inherit_cluster(settings, body);
  });
}

void TaskReader::read_libraries(Node& settings) {
  const Node* key = fields_.text(settings.find("environment_key"));
  const auto environment = key != nullptr ? job_.environments.find(key->text) : job_.environments.end();
  if (key != nullptr && environment == job_.environments.end() && !job_.settings["environments"].gap) {
    report_.error(key->spot, "UNKNOWN_ENVIRONMENT", fmt::format("the job's environments have no '{}'", key->text),
                  report_.suggest(key->text, [&] {
                    std::set<std::string> keys;
                    for (const auto& [known, dependencies] : job_.environments) keys.emplace(known);
                    return std::vector<std::string>(keys.begin(), keys.end());
                  }));
  }
  const std::string_view type = draft_.type;
  if (type != "notebook_task" && type != "spark_python_task" && type != "python_wheel_task" && type != "dbt_task") {
    const Node& libraries = settings["libraries"];
    if (libraries.children.empty()) return;
    if (type != "for_each_task") return report_.ignore("libraries", libraries.name_spot());
    return report_.warn(libraries.name_spot(), "NO_EFFECT", "libraries on a loop are not installed for its iterations",
                        "move them to the nested task");
  }
  if (environment != job_.environments.end()) {
    for (Node& line : fields_.elements(environment->second)) add_library(&line, Surroundings::Library::requirement);
  }
  for (Node& library : fields_.elements(settings.find("libraries"))) {
    if (fields_.map(&library) == nullptr) continue;
    fields_.check_names(library, {"pypi", "whl", "requirements"}, {"jar", "maven", "cran", "egg"});
    add_library(library.find("whl"), Surroundings::Library::wheel);
    add_library(library.find("requirements"), Surroundings::Library::requirements_file);
    Node* pypi = fields_.map(library.find("pypi"));
    if (pypi == nullptr) continue;
    fields_.check_names(*pypi, {"package", "repo"});
    if (const Node* index = fields_.text(pypi->find("repo"))) {
      draft_.task.libraries.requirements.push_back("--extra-index-url " + index->text);
    }
    add_library(fields_.required(*pypi, "package"), Surroundings::Library::requirement);
  }
}

void TaskReader::add_library(Node* setting, Surroundings::Library kind) {
  locate(setting, [&](const Node& library) { surroundings_.add_library(library, kind, draft_.task.libraries); });
}

TaskDraft read_task(Node& settings, const JobContext& job, Surroundings& surroundings, Fields& fields) {
  return TaskReader(job, surroundings, fields, false).read(settings);
}

}  // namespace rowcall::model
