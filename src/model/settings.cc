#include "model/settings.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/limits.h"
#include "model/compute.h"
#include "model/notifications.h"
#include "model/task_settings.h"
#include "model/triggers.h"

namespace rowcall::model {
namespace {

void check_cap(const Node& setting, std::size_t size, std::int64_t most, std::string_view unit, Report& report) {
  if (std::cmp_less_equal(size, most)) return;
  report.not_portable(setting.name_spot(), "OVER_DATABRICKS_LIMIT",
                      fmt::format("Databricks allows {} {} in '{}', and this has {}", with_commas(most), unit,
                                  setting.key, with_commas(static_cast<std::int64_t>(size))));
}

// Reports a value that only Databricks has, in a setting that can do without it.
void warn_of_lack(Fields& fields, std::string_view outcome) {
  if (std::optional<Problem> lack = fields.take_lack()) {
    lack->message += fmt::format(", so {}", outcome);
    fields.report().add(std::move(*lack));
  }
}

TextMap read_parameters(Node& settings, JobContext& context, Fields& fields) {
  Report& report = fields.report();
  Node* list = settings.find("parameters");
  if (list != nullptr && list->is_map()) {
    report.error(list->name_spot(), "INVALID_VALUE", "a job's 'parameters' must be a list, but it is a map",
                 R"(write [{"name": "market", "default": "NL"}])");
    for (const Node& member : list->children) context.parameters.insert(member.key);
    return {};
  }
  std::vector<std::pair<const Node*, const Node*>> defaults;
  for (Node& entry : fields.elements(list)) {
    if (fields.map(&entry) == nullptr) continue;
    fields.check_names(entry, {"name", "default"});
    const Node* name = fields.text(fields.required(entry, "name"));
    const Node* text = fields.text(fields.required(entry, "default"));
    if (name == nullptr) continue;
    warn_of_lack(fields, fmt::format("the parameter '{}' has no default", name->text));
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
    if (name->text.empty() || !std::ranges::all_of(name->text, allowed)) {
      report.error(name->spot, "INVALID_VALUE", fmt::format("'{}' cannot be a job parameter's name", name->text),
                   "use only the letters a to z, digits, '_', '-' and '.'");
    }
    if (!context.parameters.insert(name->text).second) {
      report.error(name->spot, "DUPLICATE_PARAMETER", fmt::format("the parameter '{}' is declared twice", name->text),
                   "remove one of them");
    }
    if (text != nullptr) defaults.emplace_back(name, text);
  }
  if (list != nullptr) check_cap(*list, to_json(*list).size(), 10'000, "bytes of JSON", report);
  TextMap parameters;
  for (const auto& [name, text] : defaults) {
    if (check_default(*text, context, report)) parameters.emplace(name->text, text->text);
  }
  return parameters;
}

void read_environments(Node& settings, JobContext& context, Fields& fields) {
  for (const Node& cluster : settings["job_clusters"].children) {
    context.clusters.insert(cluster["job_cluster_key"].text);
    note_cluster_size(cluster["new_cluster"], fields.report());
  }
  for (Node& environment : fields.elements(settings.find("environments"))) {
    if (fields.map(&environment) == nullptr) continue;
    fields.check_names(environment, {"environment_key", "spec"});
    Node* spec = fields.map(environment.find("spec"));
    if (spec != nullptr) {
      fields.check_names(*spec, {"dependencies"},
                         {"client", "environment_version", "base_environment", "java_dependencies"});
    }
    if (const Node* key = fields.text(fields.required(environment, "environment_key"))) {
      context.environments[key->text] = spec != nullptr ? spec->find("dependencies") : nullptr;
    }
  }
  check_cap(settings["environments"], context.environments.size(), 10, "entries", fields.report());
}

std::vector<Task> read_tasks(Node& settings, const JobContext& context, Surroundings& surroundings, Fields& fields) {
  Report& report = fields.report();
  const Node& written = settings["tasks"];
  if (written.is_null() || (written.is_list() && written.children.empty())) {
    report.error(settings.name_spot(), "NO_TASKS", "the job has no tasks",
                 "list them under 'tasks', each with a task_key and a type such as notebook_task");
  }
  const std::span<Node> list = fields.elements(settings.find("tasks"));
  if (list.size() > job_tasks_max) {
    report.error(written.name_spot(), "LIMIT_EXCEEDED",
                 fmt::format("the job has more tasks than the limit of {}", with_commas(job_tasks_max)));
    return {};
  }
  check_cap(written, list.size(), 1000, "entries", report);
  std::vector<TaskDraft> drafts;
  drafts.reserve(list.size());
  for (Node& task : list) {
    Fields task_fields(report);
    if (fields.map(&task) != nullptr) drafts.push_back(read_task(task, context, surroundings, task_fields));
  }
  if (std::optional<Problem> lack = fields.take_lack()) {
    lack->severity = Severity::error;
    report.add(std::move(*lack));
  }
  const TaskGraph graph(drafts, report);
  check_references(drafts, graph, context, report);
  std::vector<Task> tasks;
  tasks.reserve(drafts.size());
  for (const std::size_t index : graph.order()) tasks.push_back(std::move(drafts[index].task));
  return tasks;
}

void check_task_parameters(const Task& call, const Job& child, Report& report) {
  if (child.parameters.empty() || std::get<RunJobTask>(call.action).task_parameters == TaskParameters{}) return;
  report.not_portable(
      {"LEGACY_PARAMETERS",
       fmt::format("Databricks refuses notebook_params and its kin for '{}', which has job parameters", child.key),
       call.place, "pass them as job_parameters"});
}

}  // namespace

Job read_job(Node& settings, Surroundings& surroundings, Report& report) {
  Job job{.name = "Untitled"};
  Fields fields(report);
  if (!settings.is_map()) {
    report.add(settings.gap
                   ? *settings.gap
                   : problem_at(settings.spot, "INVALID_VALUE",
                                fmt::format("a job must be a map of settings, but this is {}", describe_kind(settings)),
                                "give it a 'name' and 'tasks'"));
    return job;
  }
  fields.check_names(settings,
                     {"name",
                      "description",
                      "tags",
                      "format",
                      "tasks",
                      "parameters",
                      "environments",
                      "git_source",
                      "max_concurrent_runs",
                      "queue",
                      "timeout_seconds",
                      "schedule",
                      "trigger",
                      "continuous",
                      "webhook_notifications",
                      "email_notifications",
                      "notification_settings",
                      "health",
                      "job_clusters",
                      "environment_variables",
                      "run_as",
                      "permissions",
                      "access_control_list"},
                     {"triggers", "performance_target", "budget_policy_id", "usage_policy_id", "edit_mode",
                      "deployment", "lifecycle", "parent_path"});
  if (settings.find("git_source") != nullptr) report.ignore("git_source", settings["git_source"].name_spot());
  if (const Node* name = fields.text(settings.find("name"))) job.name = name->text;
  check_cap(settings["name"], job.name.size(), 4096, "bytes", report);
  check_cap(settings["tags"], settings["tags"].children.size(), 25, "entries", report);
  if (Node* tags = settings.find("tags")) {
    for (Node& tag : tags->children) tag.kind = tag.is_scalar() ? Node::Kind::text : tag.kind;
  }
  job.max_concurrent_runs = static_cast<int>(fields.integer(settings.find("max_concurrent_runs"), 0, 1000).value_or(1));
  job.timeout_ms = 1000 * fields.integer(settings.find("timeout_seconds"), 0, timeout_seconds_max).value_or(0);
  if (Node* queue = fields.map(settings.find("queue"))) {
    fields.check_names(*queue, {"enabled"});
    job.queue = fields.boolean(queue->find("enabled")).value_or(true);
  }
  // A misspelt name would leave the job with its owner's rights.
  if (const Node* run_as = fields.map(settings.find("run_as")))
    fields.check_names(*run_as, {"user_name", "service_principal_name", "group_name"}, {}, Severity::error);
  read_triggers(settings, report);
  job.notifications = read_notifications(settings, report);
  JobContext context{settings};
  read_environments(settings, context, fields);
  warn_of_lack(fields, "the setting keeps its default");
  job.parameters = read_parameters(settings, context, fields);
  job.tasks = read_tasks(settings, context, surroundings, fields);
  job.settings_json = to_json(settings);
  return job;
}

void check_child_jobs(const JobSet& jobs, Report& report) {
  struct Descent {
    int levels = 0;
    const Task* task = nullptr;  // The first step of the longest chain.
  };
  const auto child_of = [](const Task& task) { return std::get<RunJobTask>(task.action).job_id; };
  // Each round finds chains that are one longer. A cycle is a chain with no end.
  std::map<JobId, Descent> longest;
  for (int level = 1; level <= limits::child_job_depth + 1; ++level) {
    for (const auto& [id, job] : jobs) {
      for (const Task& task : job->tasks) {
        if (!std::holds_alternative<RunJobTask>(task.body().action)) continue;
        const auto child = jobs.find(child_of(task.body()));
        if (level == 1 && child != jobs.end()) check_task_parameters(task.body(), *child->second, report);
        if (longest[child_of(task.body())].levels >= level - 1) longest[id] = {level, &task.body()};
      }
    }
  }
  std::set<JobId> reported;
  for (const auto& [id, job] : jobs) {
    if (longest[id].levels <= limits::child_job_depth || reported.contains(id)) continue;
    std::vector<std::string> chain;
    std::set<JobId> passed;
    JobId at = id;
    constexpr std::size_t shown_max = 20;
    for (; longest[at].task != nullptr && chain.size() < shown_max && passed.insert(at).second;
         at = child_of(*longest[at].task)) {
      chain.push_back(jobs.at(at)->key);
    }
    chain.push_back(jobs.contains(at) ? jobs.at(at)->key : std::to_string(at));
    const bool is_cycle = passed.contains(at);
    reported.merge(passed);
    report.add({is_cycle ? "JOB_CYCLE" : "JOBS_TOO_DEEP",
                is_cycle ? "these jobs start each other in a cycle: " + join(chain, " -> ")
                         : fmt::format("child jobs nest deeper than the limit of {} levels: {}",
                                       limits::child_job_depth, join(chain, " -> ")),
                longest[id].task->place, "remove one of these run_job_task steps"});
  }
}

}  // namespace rowcall::model
