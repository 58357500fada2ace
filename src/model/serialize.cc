#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "base/json.h"
#include "model/compute.h"
#include "model/job.h"
#include "model/names.h"

// The stored form is JSON: {"version", "jobs", "texts"}. The names below are part of it and never change. A member
// that is absent keeps its default, so one can be added without a new version.
namespace rowcall::model {
namespace {

constexpr int format_version = 2;  // In format 1, tasks have no `compute`.

using Action = decltype(Task::action);
constexpr std::array<std::string_view, std::variant_size_v<Action>> action_names = {
    "sql", "notebook", "script", "wheel", "condition", "run_job", "for_each", "unsupported", "dbt"};

// Text that many tasks may share, stored once.
struct Shared {
  std::string& text;
};

// Lists a struct's members once, for both reading and writing.
template <class Value, class Visit>
void visit_members(Value& value, Visit visit) {
  if constexpr (std::is_same_v<Value, Place>) {
    visit("file", value.file);
    visit("line", value.line);
    visit("column", value.column);
  } else if constexpr (std::is_same_v<Value, Code>) {
    Shared text{value.text};
    visit("text", text);
    visit("origin", value.origin);
  } else if constexpr (std::is_same_v<Value, Artifact>) {
    visit("folder", value.folder);
    visit("build_command", value.build_command);
  } else if constexpr (std::is_same_v<Value, Libraries>) {
    visit("requirements", value.requirements);
    visit("artifacts", value.artifacts);
  } else if constexpr (std::is_same_v<Value, SqlTask>) {
    visit("code", value.code);
    visit("parameters", value.parameters);
  } else if constexpr (std::is_same_v<Value, NotebookTask>) {
    visit("path", value.path);
    visit("code", value.code);
    visit("parameters", value.parameters);
    visit("sql_only", value.sql_only);
    visit("included", value.included);
  } else if constexpr (std::is_same_v<Value, IncludedNotebook>) {
    visit("from", value.from);
    visit("path", value.path);
    visit("code", value.code);
  } else if constexpr (std::is_same_v<Value, ScriptTask>) {
    visit("file", value.file);
    visit("parameters", value.parameters);
    visit("text", value.text);
  } else if constexpr (std::is_same_v<Value, Compute::Entry>) {
    visit("name", value.name);
    visit("value", value.value);
  } else if constexpr (std::is_same_v<Value, Compute>) {
    visit("settings", value.settings);
    visit("variables", value.variables);
    visit("variable_files", value.variable_files);
    visit("software", value.software);
  } else if constexpr (std::is_same_v<Value, TaskParameters>) {
    visit("notebook", value.notebook);
    visit("sql", value.sql);
    visit("python_named", value.python_named);
    visit("python", value.python);
  } else if constexpr (std::is_same_v<Value, WheelTask>) {
    visit("package", value.package);
    visit("entry_point", value.entry_point);
    visit("parameters", value.parameters);
    visit("named_parameters", value.named_parameters);
  } else if constexpr (std::is_same_v<Value, DbtTask>) {
    visit("project_folder", value.project_folder);
    visit("commands", value.commands);
    visit("profiles_folder", value.profiles_folder);
    visit("catalog", value.catalog);
    visit("schema", value.schema);
  } else if constexpr (std::is_same_v<Value, ConditionTask>) {
    visit("op", value.comparison);
    visit("left", value.left);
    visit("right", value.right);
  } else if constexpr (std::is_same_v<Value, RunJobTask>) {
    visit("job_id", value.job_id);
    visit("task_parameters", value.task_parameters);
    visit("parameters", value.parameters);
  } else if constexpr (std::is_same_v<Value, LoopPolicy>) {
    visit("key", value.key);
    visit("stop_after_failures", value.stop_after_failures);
    visit("stop_at_failure_rate", value.stop_at_failure_rate);
    visit("failure_rate_min_iterations", value.failure_rate_min_iterations);
    visit("tolerate_failures", value.tolerate_failures);
    visit("tolerate_failure_rate", value.tolerate_failure_rate);
    visit("starts_per_second", value.starts_per_second);
  } else if constexpr (std::is_same_v<Value, ForEachTask>) {
    visit("inputs", value.inputs);
    visit("concurrency", value.concurrency);
    visit("task", value.task);
    visit("policy", value.policy);
  } else if constexpr (std::is_same_v<Value, UnsupportedTask>) {
    visit("code", value.reason.code);
    visit("message", value.reason.message);
    visit("place", value.reason.place);
    visit("hint", value.reason.hint);
    visit("excerpt", value.reason.excerpt);
  } else if constexpr (std::is_same_v<Value, Dependency>) {
    visit("task_key", value.task_key);
    visit("outcome", value.outcome);
  } else if constexpr (std::is_same_v<Value, Audience>) {
    visit("on_start", value.on_start);
    visit("on_success", value.on_success);
    visit("on_failure", value.on_failure);
    visit("on_overrun", value.on_overrun);
    visit("mutes_skipped", value.mutes_skipped);
    visit("mutes_canceled", value.mutes_canceled);
  } else if constexpr (std::is_same_v<Value, Task>) {
    visit("key", value.key);
    visit("action", value.action);
    visit("depends_on", value.depends_on);
    visit("run_if", value.run_if);
    visit("disabled", value.disabled);
    visit("max_retries", value.max_retries);
    visit("retry_interval_ms", value.retry_interval_ms);
    visit("retry_on_timeout", value.retry_on_timeout);
    visit("timeout_ms", value.timeout_ms);
    visit("libraries", value.libraries);
    visit("memory_limit_mib", value.memory_limit_mib);
    visit("compute", value.compute);
    visit("allows_caught_refusals", value.allows_caught_refusals);
    visit("place", value.place);
    visit("settings", value.settings_json);
    visit("webhooks", value.notifications.webhooks);
    visit("emails", value.notifications.emails);
    visit("expected_ms", value.notifications.expected_ms);
  } else {
    static_assert(std::is_same_v<Value, Job>);
    visit("id", value.id);
    visit("key", value.key);
    visit("name", value.name);
    visit("parameters", value.parameters);
    visit("tasks", value.tasks);
    visit("max_concurrent_runs", value.max_concurrent_runs);
    visit("queue", value.queue);
    visit("timeout_ms", value.timeout_ms);
    visit("settings", value.settings_json);
    visit("webhooks", value.notifications.webhooks);
    visit("emails", value.notifications.emails);
    visit("expected_ms", value.notifications.expected_ms);
  }
}

template <class Value>
concept Scalar = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

class Writer {
 public:
  Json texts = Json::array();

  template <class Value>
  Json write(const Value& value) {
    if constexpr (Scalar<Value>) {
      return value;
    } else {
      Json object = Json::object();
      // The visitor only reads.
      visit_members(const_cast<Value&>(value), [&](const char* name, const auto& member) {
        if (Json written = write(member); !written.is_null()) object[name] = std::move(written);
      });
      return object;
    }
  }
  template <class Value>
  Json write(const std::vector<Value>& values) {
    Json array = Json::array();
    for (const Value& value : values) array.push_back(write(value));
    return array;
  }
  template <class Value>
  Json write(const std::optional<Value>& value) {
    return value ? write(*value) : Json();
  }
  Json write(const std::shared_ptr<const Task>& task) { return write(*task); }
  Json write(Comparison comparison) { return comparison_names.at(static_cast<std::size_t>(comparison)); }
  Json write(RunIf run_if) { return run_if_names.at(static_cast<std::size_t>(run_if)); }
  // As pairs, because a Json object looks each new key up linearly.
  Json write(const TextMap& map) {
    Json pairs = Json::array();
    for (const auto& [key, value] : map) pairs.push_back(Json::array({key, value}));
    return pairs;
  }
  Json write(const Shared& shared) {
    const auto [entry, added] = text_numbers_.try_emplace(shared.text, texts.size());
    if (added) texts.push_back(shared.text);
    return entry->second;
  }
  Json write(const Action& action) {
    Json object = std::visit([&](const auto& chosen) { return write(chosen); }, action);
    object["type"] = action_names.at(action.index());
    return object;
  }

 private:
  std::unordered_map<std::string_view, std::size_t> text_numbers_;
};

std::size_t position_in(const auto& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get_ref<const std::string&>());
  if (found == names.end()) throw Error("DAMAGED_STORE", "a stored job has the unknown value " + to_text(name));
  return found - names.begin();
}

class Reader {
 public:
  explicit Reader(const Json& texts) : texts_(texts) {}

  template <class Value>
  void read(const Json& json, Value& value) {
    if constexpr (Scalar<Value>) {
      json.get_to(value);
    } else {
      visit_members(value, [&](const char* name, auto& member) {
        if (const auto found = json.find(name); found != json.end()) read(*found, member);
      });
    }
  }
  template <class Value>
  void read(const Json& json, std::vector<Value>& values) {
    for (const Json& element : json) read(element, values.emplace_back());
  }
  template <class Value>
  void read(const Json& json, std::optional<Value>& value) {
    read(json, value.emplace());
  }
  void read(const Json& json, std::shared_ptr<const Task>& task) {
    Task nested;
    read(json, nested);
    task = std::make_shared<const Task>(std::move(nested));
  }
  void read(const Json& json, Comparison& op) { op = static_cast<Comparison>(position_in(comparison_names, json)); }
  void read(const Json& json, RunIf& run_if) { run_if = static_cast<RunIf>(position_in(run_if_names, json)); }
  void read(const Json& json, TextMap& map) {
    for (const Json& pair : json) map.emplace(pair.at(0).get<std::string>(), pair.at(1).get<std::string>());
  }
  void read(const Json& json, Shared& shared) { texts_.at(json.get<std::size_t>()).get_to(shared.text); }
  void read(const Json& json, Action& action) {
    const std::size_t wanted = position_in(action_names, json.at("type"));
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == wanted ? read(json, action.emplace<Index>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<Action>>());
  }

 private:
  const Json& texts_;
};

}  // namespace

std::string serialize(const JobSet& jobs) {
  Writer writer;
  Json written = Json::array();
  for (const auto& [id, job] : jobs) written.push_back(writer.write(*job));
  return to_text({{"version", format_version}, {"jobs", std::move(written)}, {"texts", std::move(writer.texts)}});
}

JobSet deserialize(std::string_view text) {
  try {
    const Json document = Json::parse(text);
    const int version = document.at("version");
    if (version > format_version) {
      throw Error("NEWER_STORE", fmt::format("a stored job has format {}, which a later Rowcall wrote", version), {},
                  "upgrade Rowcall");
    }
    Reader reader(document.at("texts"));
    JobSet jobs;
    for (const Json& json : document.at("jobs")) {
      auto job = std::make_shared<Job>();
      reader.read(json, *job);
      if (version == 1) restore_compute(*job);
      const JobId id = job->id;
      jobs.emplace(id, std::move(job));
    }
    return jobs;
  } catch (const Json::exception& error) {
    throw Error("DAMAGED_STORE", fmt::format("a stored job cannot be read: {}", error.what()));
  }
}

}  // namespace rowcall::model
