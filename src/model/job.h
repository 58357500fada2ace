#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

// A job's settings, checked and typed. Text fields may still hold {{...}} references.
namespace rowcall::model {

using JobId = std::int64_t;

// SQL, a script or a notebook, read when the job was loaded, so that every iteration and a resumed run see one version.
struct Code {
  std::string text;
  Place origin;  // Where `text` begins: a file (by absolute path), a spot in the job file, or a saved query.
};

// A wheel that a bundle builds from its own source.
struct Artifact {
  std::string folder;
  std::string build_command;  // Empty for the default build.
};

struct Libraries {
  std::vector<std::string> requirements;  // As lines of a pip requirements file. Paths are absolute and may be globs.
  std::vector<Artifact> artifacts;        // To build before the globs are expanded.
};

// What a task's cluster and its environment variables give its code.
struct Compute {
  struct Entry {
    std::string name;
    std::string value;
    Place place;  // Not stored.

    // The scope and the key, if the whole value is {{secrets/scope/key}}.
    std::optional<std::pair<std::string, std::string>> secret() const;
  };

  std::vector<Entry> settings;              // Spark's.
  std::vector<Entry> variables;             // They win over those of the files.
  std::vector<std::string> variable_files;  // Read by each attempt, since they may hold credentials.
  std::vector<Entry> software;              // Init scripts and images, which Rowcall refuses.
};

Problem refusal_of_software(const Compute::Entry& software);

struct SqlTask {
  Code code;
  TextMap parameters;
};

// What a %run leads to.
struct IncludedNotebook {
  std::string from;  // The file that holds the %run,
  std::string path;  // and the path as it is written there.
  Code code;
};

struct NotebookTask {
  std::string path;  // As Databricks would report it.
  Code code;
  TextMap parameters;
  bool sql_only = false;                   // It names a warehouse, where any other cell fails.
  std::vector<IncludedNotebook> included;  // At any depth.
};

struct ScriptTask {
  std::string file;  // Absolute.
  std::vector<std::string> parameters;
  std::optional<std::string> text;  // A job of format 1 lacks it.
};

struct WheelTask {
  std::string package;
  std::string entry_point;
  std::vector<std::string> parameters;
  std::optional<TextMap> named_parameters;  // Set in the keyword form, which receives the job's parameters too.
};

struct DbtTask {
  std::string project_folder;  // Absolute.
  std::vector<std::string> commands;
  std::optional<std::string> profiles_folder;  // From the project's. Without one, dbt is given a profile of these two:
  std::string catalog = "workspace";
  std::string schema = "default";
};

enum class Comparison { equal, not_equal, greater, greater_or_equal, less, less_or_equal };

struct ConditionTask {
  Comparison comparison = Comparison::equal;
  std::string left;
  std::string right;
};

// notebook_params and its kin: what a run passes to all of its tasks of one type.
struct TaskParameters {
  TextMap notebook;
  TextMap sql;
  TextMap python_named;
  std::vector<std::string> python;  // In the place of the task's own, unless it is empty.
  std::vector<std::string> dbt;     // Likewise.

  void lay_over(TaskParameters below);
  bool operator==(const TaskParameters&) const = default;
};

struct RunJobTask {
  JobId job_id = 0;
  TextMap parameters;
  TaskParameters task_parameters;
};

// What rowcall.yml says about a loop. Rates are shares from 0 to 1.
struct LoopPolicy {
  std::vector<std::string> key;  // The columns that identify a row; empty for the whole row.
  std::optional<std::int64_t> stop_after_failures;
  std::optional<double> stop_at_failure_rate;
  std::int64_t failure_rate_min_iterations = 20;  // The rate is judged once this many have ended.
  std::int64_t tolerate_failures = 0;
  double tolerate_failure_rate = 0;
  std::optional<double> starts_per_second;
};

struct Task;

struct ForEachTask {
  std::string inputs;
  int concurrency = 1;
  std::shared_ptr<const Task> task;
  LoopPolicy policy;
};

// Valid on Databricks but not runnable here. It fails with `reason` when it is reached.
struct UnsupportedTask {
  Problem reason;
};

// Those who hear of a job's or a task's events: destinations by their names in rowcall.yml, or e-mail addresses.
struct Audience {
  std::set<std::string> all() const;

  std::vector<std::string> on_start;
  std::vector<std::string> on_success;
  std::vector<std::string> on_failure;
  std::vector<std::string> on_overrun;
  Place place;  // Not stored.
  bool mutes_skipped = false;
  bool mutes_canceled = false;
};

struct Notifications {
  Audience webhooks;
  Audience emails;
  Millis expected_ms = 0;  // To take longer is to *overrun*. 0 for no such rule.
};

enum class RunIf { all_success, at_least_one_success, none_failed, all_done, at_least_one_failed, all_failed };

struct Dependency {
  std::string task_key;
  std::optional<bool> outcome;  // Towards a condition task.
};

struct Task {
  std::string key;
  std::variant<SqlTask, NotebookTask, ScriptTask, WheelTask, ConditionTask, RunJobTask, ForEachTask, UnsupportedTask,
               DbtTask>
      action;
  std::vector<Dependency> depends_on;
  RunIf run_if = RunIf::all_success;
  bool disabled = false;
  int max_retries = 0;  // -1 for no end.
  Millis retry_interval_ms = 0;
  bool retry_on_timeout = false;
  Millis timeout_ms = 0;  // 0 for none.
  Libraries libraries;
  Place place;
  std::string settings_json;  // The task as the Jobs API writes it, with references unresolved.
  Notifications notifications;
  std::int64_t memory_limit_mib = 0;  // Of an attempt's Python processes; 0 for none.
  Compute compute;
  bool allows_caught_refusals = false;

  // Any other task runs on a SQL warehouse, or runs no code.
  bool runs_on_compute() const {
    const auto* notebook = std::get_if<NotebookTask>(&action);
    return notebook != nullptr
               ? !notebook->sql_only
               : std::holds_alternative<ScriptTask>(action) || std::holds_alternative<WheelTask>(action) ||
                     std::holds_alternative<DbtTask>(action);
  }
  const ForEachTask* loop() const { return std::get_if<ForEachTask>(&action); }
  // What an attempt runs: a loop's nested task, or else the task itself.
  const Task& body() const { return loop() != nullptr ? *loop()->task : *this; }
};

// Changes what `body` gives.
void change_body(Task& task, const std::function<void(Task&)>& change);

struct Job {
  JobId id = 0;
  std::string key;  // The bundle's resource key, or the job file's name without its extension.
  std::string name;
  TextMap parameters;       // The defaults.
  std::vector<Task> tasks;  // Acyclic, with unique keys, each after the tasks that it depends on.
  int max_concurrent_runs = 1;
  bool queue = true;
  Millis timeout_ms = 0;      // 0 for none.
  std::string settings_json;  // The job as the Jobs API writes it, ignored settings included.
  Notifications notifications;
};

// A job together with every job that it can start.
using JobSet = std::map<JobId, std::shared_ptr<const Job>>;

// The form in which the run store keeps jobs, code included. Every later release must be able to read it.
std::string serialize(const JobSet& jobs);
JobSet deserialize(std::string_view text);

}  // namespace rowcall::model
