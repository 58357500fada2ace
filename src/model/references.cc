#include "model/references.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "model/dbt_commands.h"
#include "model/reference_syntax.h"

namespace rowcall::model {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string key_list(const Members& members) {
  constexpr std::size_t shown_max = 50;
  std::vector<std::string> keys;
  for (const auto& [key, value] : members) {
    keys.push_back(keys.size() < shown_max ? key : "...");
    if (keys.size() > shown_max) break;
  }
  return keys.empty() ? "none" : join(keys, ", ");
}

// Nothing if what it refers to did not start the run.
std::optional<std::string> trigger_value(const Reference& reference, const RunFacts& run) {
  const bool is_backfill = reference.subject == Subject::backfill_time;
  std::string key = is_backfill ? "backfill" : std::string(reference.name);
  std::string_view part = is_backfill ? reference.name : "";
  for (const std::string_view name : reference.detail) {
    if (key.ends_with(".commit_timestamp") && part.empty()) {
      part = name;
    } else if (!name.empty()) {
      key += "." + to_lower(name);
    }
  }
  const auto found = run.trigger_details.find(key);
  if (found == run.trigger_details.end()) return std::nullopt;
  return part.empty() ? found->second : format_time(parse_integer(found->second).value(), {}, part);
}

template <class ValueOf>
std::string replace_references(std::string_view text, ValueOf value_of) {
  std::string replaced;
  std::size_t done = 0;
  while (const std::optional<Reference> reference = next_reference(text, done)) {
    replaced += text.substr(done, reference->offset - done);
    replaced += value_of(*reference);
    done = reference->end();
  }
  replaced += text.substr(done);
  return replaced;
}

// Lives for one attempt's settings, so that its input is taken apart once.
class Resolver {
 public:
  explicit Resolver(const Scope& scope) : scope_(scope) {}

  std::string resolve(std::string_view text) {
    return replace_references(text, [&](const Reference& reference) { return value_of(reference); });
  }

  std::vector<std::string> resolve_list(const std::vector<std::string>& texts) {
    std::vector<std::string> resolved;
    resolved.reserve(texts.size());
    for (const std::string& text : texts) resolved.push_back(resolve(text));
    return resolved;
  }

  // A job parameter beats the task's own of the same name.
  TextMap under_job_parameters(const TextMap& own) {
    TextMap named = scope_.run.parameters;
    for (const auto& [name, text] : own) {
      const auto [entry, added] = named.try_emplace(name);
      if (added) entry->second = resolve(text);
    }
    return named;
  }

 private:
  [[noreturn]] void fail(const Reference& reference, std::string_view cause, std::string hint = {}) const {
    throw Error("UNRESOLVED_REFERENCE", fmt::format("{} has no value: {}", reference.text, cause),
                scope_.task != nullptr ? scope_.task->place : Place{}, std::move(hint));
  }

  std::string value_of(const Reference& reference) {
    switch (reference.subject) {
      case Subject::job_id:
        return std::to_string(scope_.job.id);
      case Subject::job_name:
        return scope_.job.name;
      case Subject::job_run_id:
        return std::to_string(scope_.run.run_id);
      case Subject::repair_count:
        return std::to_string(scope_.run.repair_count);
      case Subject::job_time:
        return format_time(scope_.run.start_time, reference.shift, reference.name);
      case Subject::trigger_time:
        return format_time(scope_.run.trigger_time != 0 ? scope_.run.trigger_time : scope_.run.start_time,
                           reference.shift, reference.name);
      case Subject::parameter:
        return parameter(reference);
      case Subject::trigger_type:
        return scope_.run.trigger_type;
      case Subject::task_name:
        return current_task(reference).key;
      case Subject::run_id:
        return std::to_string(facts(reference).run_id);
      case Subject::execution_count:
        return std::to_string(facts(reference).execution_count);
      case Subject::notebook_path:
        return notebook_path(reference);
      case Subject::result_state:
        return to_lower(result_state(reference));
      case Subject::error_code:
        return error_code(result_state(reference));
      case Subject::value:
        return task_value(reference);
      case Subject::rows:
        return json_array(rows(reference, false));
      case Subject::first_row:
        return first_row(reference);
      case Subject::column:
        return member(reference, json_members(first_row(reference)), true);
      case Subject::workspace_id:
        return "0";
      case Subject::workspace_url:
        return "http://localhost";
      case Subject::input:
        return json_unquote(input(reference).json);
      case Subject::input_key:
        return input_member(reference);
      case Subject::task_start_date:
        return format_time(task_start_time(), {}, "iso_date");
      case Subject::task_start_time:
        return std::to_string(task_start_time());
      case Subject::retry_count:
        return std::to_string(scope_.retry_count);
      case Subject::trigger_detail:
        if (auto value = trigger_value(reference, scope_.run)) return std::move(*value);
        fail(reference, scope_.run.trigger_type == "table"
                            ? "it must name a table that changed for this run"
                            : fmt::format("no {} trigger started this run", reference.name));
      case Subject::backfill_time:
        if (auto value = trigger_value(reference, scope_.run)) return std::move(*value);
        fail(reference, "this run is not part of a backfill", "start it with `rowcall backfill`");
      case Subject::unavailable:
        fail(reference, "Rowcall has no models, alerts or clean rooms");
      case Subject::invalid:
        fail(reference, "there is no such reference");
      case Subject::literal:
        break;
    }
    return std::string(reference.text);
  }

  Millis task_start_time() const { return scope_.task != nullptr ? scope_.task_start_time : scope_.run.start_time; }

  const Task& current_task(const Reference& reference) const {
    if (scope_.task == nullptr) fail(reference, "a job parameter's default belongs to no task");
    return *scope_.task;
  }

  std::string parameter(const Reference& reference) const {
    const auto found = scope_.run.parameters.find(reference.name);
    if (found == scope_.run.parameters.end()) fail(reference, "the run has no such parameter");
    return found->second;
  }

  TaskFacts facts(const Reference& reference) const {
    if (!reference.task.empty()) return scope_.upstream.facts(reference.task);
    current_task(reference);
    return scope_.facts;
  }

  std::string result_state(const Reference& reference) const {
    std::string state = facts(reference).result_state;
    if (state.empty()) fail(reference, fmt::format("task '{}' has not ended", reference.task));
    return state;
  }

  static std::string error_code(std::string_view result_state) {
    if (result_state == "FAILED" || result_state == "TIMEDOUT") return "RunExecutionError";
    return result_state == "DISABLED" ? "Disabled" : "";
  }

  std::string notebook_path(const Reference& reference) const {
    const Task* task = reference.task.empty() ? &current_task(reference) : nullptr;
    for (const Task& other : scope_.job.tasks) {
      if (task == nullptr && (other.key == reference.task || other.body().key == reference.task)) task = &other.body();
    }
    const auto* notebook = task != nullptr ? std::get_if<NotebookTask>(&task->action) : nullptr;
    if (notebook == nullptr) fail(reference, "the task runs no notebook");
    return notebook->path;
  }

  std::string task_value(const Reference& reference) const {
    const std::optional<std::string> value = scope_.upstream.value(reference.task, reference.name);
    if (!value) {
      fail(reference, fmt::format("task '{}' set no value '{}'", reference.task, reference.name),
           fmt::format("set it there with dbutils.jobs.taskValues.set({}, ...)", json_quote(reference.name)));
    }
    return json_unquote(*value);
  }

  std::vector<std::string> rows(const Reference& reference, bool first_only) const {
    std::optional<std::vector<std::string>> rows = scope_.upstream.rows(reference.task, first_only);
    if (!rows) fail(reference, fmt::format("task '{}' did not succeed", reference.task));
    return std::move(*rows);
  }

  std::string first_row(const Reference& reference) const {
    std::vector<std::string> found = rows(reference, true);
    if (found.empty()) fail(reference, fmt::format("task '{}' returned no rows", reference.task));
    return std::move(found.front());
  }

  const Input& input(const Reference& reference) const {
    if (!scope_.input) fail(reference, "only the nested task of a loop has an input");
    return *scope_.input;
  }

  std::string input_member(const Reference& reference) {
    const Input& item = input(reference);
    if (!input_members_) {
      if (!item.json.starts_with('{')) {
        fail(reference, fmt::format("the item {} is not an object", first_characters(item.json, 80)),
             "{{input}} gives the whole item");
      }
      input_members_ = json_members(item.json);
    }
    return member(reference, *input_members_, item.is_sql_row);
  }

  std::string member(const Reference& reference, const Members& members, bool is_sql_row) const {
    for (const auto& [key, value] : members) {
      if (key == reference.name) return is_sql_row && value == "null" ? "" : json_unquote(value);
    }
    fail(reference, fmt::format(fmt::runtime(is_sql_row ? "the row has no column '{}'; its columns are {}"
                                                        : "the item has no key '{}'; its keys are {}"),
                                reference.name, key_list(members)));
  }

  const Scope& scope_;
  std::optional<Members> input_members_;
};

// A task's own settings in which references are resolved.
struct Templates {
  const TextMap* named = nullptr;  // Set for the types that receive the job's parameters.
  const std::vector<std::string>* positional = nullptr;
};

Templates templates_of(const Task& task) {
  if (const auto* sql = std::get_if<SqlTask>(&task.action)) return {&sql->parameters};
  if (const auto* notebook = std::get_if<NotebookTask>(&task.action)) return {&notebook->parameters};
  if (const auto* child = std::get_if<RunJobTask>(&task.action)) return {&child->parameters};
  if (const auto* script = std::get_if<ScriptTask>(&task.action)) return {nullptr, &script->parameters};
  if (const auto* dbt = std::get_if<DbtTask>(&task.action)) return {nullptr, &dbt->commands};
  if (const auto* wheel = std::get_if<WheelTask>(&task.action)) {
    return {wheel->named_parameters ? &*wheel->named_parameters : nullptr, &wheel->parameters};
  }
  return {};
}

void for_each_text(auto& parameters, const auto& visit) {
  for (auto* named : {&parameters.notebook, &parameters.sql, &parameters.python_named}) {
    for (auto& [name, text] : *named) visit(text);
  }
  std::ranges::for_each(parameters.python, visit);
}

void pass_task_parameters(const TaskParameters& given, const Task& task, Arguments& arguments) {
  const bool is_wheel = std::holds_alternative<WheelTask>(task.action);
  const auto pass = [&](const TextMap& named) {
    for (const auto& [name, value] : named) arguments.named[name] = value;
  };
  if (std::holds_alternative<NotebookTask>(task.action)) pass(given.notebook);
  if (std::holds_alternative<SqlTask>(task.action)) pass(given.sql);
  // A wheel has parameters of one form only.
  if (is_wheel && !given.python_named.empty()) {
    arguments.positional.clear();
    pass(given.python_named);
  } else if ((is_wheel || std::holds_alternative<ScriptTask>(task.action)) && !given.python.empty()) {
    arguments = {.positional = given.python};
  }
}

void add_references(std::string_view text, std::vector<Reference>& references) {
  for (auto found = next_reference(text); found; found = next_reference(text, found->end())) {
    references.push_back(*found);
  }
}

void add_references(const Task& task, std::vector<Reference>& references) {
  const Templates templates = templates_of(task);
  if (templates.named != nullptr) {
    for (const auto& [name, text] : *templates.named) add_references(text, references);
  }
  if (templates.positional != nullptr) {
    for (const std::string& text : *templates.positional) add_references(text, references);
  }
  if (const auto* condition = std::get_if<ConditionTask>(&task.action)) {
    add_references(condition->left, references);
    add_references(condition->right, references);
  }
  if (const auto* call = std::get_if<RunJobTask>(&task.action)) {
    for_each_text(call->task_parameters, [&](const std::string& text) { add_references(text, references); });
  }
  if (const ForEachTask* loop = task.loop()) {
    add_references(loop->inputs, references);
    add_references(*loop->task, references);
  }
}

// Each once, in order of appearance.
std::vector<std::string> names_in(const std::vector<Reference>& references, std::string_view Reference::* part,
                                  std::initializer_list<Subject> subjects) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Reference& reference : references) {
    if (std::ranges::count(subjects, reference.subject) > 0 && seen.insert(reference.*part).second) {
      names.emplace_back(reference.*part);
    }
  }
  return names;
}

std::vector<std::string> elements_of_inputs(std::string_view resolved) {
  try {
    return json_elements(resolved);
  } catch (const Error& error) {
    if (error.problem().code != "INVALID_JSON") throw;
    const std::string_view start = first_characters(trim(resolved), 80);
    const bool has_brackets = start.starts_with('[');
    throw Error("INVALID_INPUTS",
                fmt::format("the loop's inputs are not a JSON array: {}{}{}", start.empty() ? "(empty)" : start,
                            start.size() < trim(resolved).size() ? "..." : "",
                            has_brackets ? " (" + error.problem().message + ")" : ""),
                {},
                has_brackets && start.find('\'') != std::string_view::npos
                    ? "JSON puts text in double quotes; in Python, pass the list itself or json.dumps of it"
                    : R"(write a list such as ["NL", "UK"])");
  }
}

}  // namespace

std::string resolve(std::string_view text, const Scope& scope) { return Resolver(scope).resolve(text); }

bool fits_trigger(std::string_view text, const RunFacts& run) {
  std::vector<Reference> references;
  add_references(text, references);
  return std::ranges::all_of(references, [&](const Reference& reference) {
    const bool needs_one = reference.subject == Subject::trigger_detail || reference.subject == Subject::backfill_time;
    return !needs_one || trigger_value(reference, run);
  });
}

std::string resolve_backfill(std::string_view text, Millis time) {
  return replace_references(text, [&](const Reference& reference) {
    return reference.subject == Subject::backfill_time ? format_time(time, {}, reference.name)
                                                       : std::string(reference.text);
  });
}

Arguments resolve_arguments(const Scope& scope) {
  INVARIANT(scope.task != nullptr);
  Resolver resolver(scope);
  Arguments arguments;
  if (const auto* dbt = std::get_if<DbtTask>(&scope.task->action)) {
    if (!scope.run.task_parameters.dbt.empty()) return {.positional = scope.run.task_parameters.dbt};
    for (const std::string& command : dbt->commands) {
      arguments.positional.push_back(
          resolve_dbt_command(command, [&](const std::string& word) { return resolver.resolve(word); }));
    }
    return arguments;
  }
  const Templates templates = templates_of(*scope.task);
  if (templates.named != nullptr) arguments.named = resolver.under_job_parameters(*templates.named);
  if (templates.positional != nullptr) arguments.positional = resolver.resolve_list(*templates.positional);
  if (const auto* condition = std::get_if<ConditionTask>(&scope.task->action)) {
    arguments.named = {{"left", resolver.resolve(condition->left)}, {"right", resolver.resolve(condition->right)}};
  }
  pass_task_parameters(scope.run.task_parameters, *scope.task, arguments);
  return arguments;
}

TaskParameters resolve_task_parameters(const RunJobTask& call, const Scope& scope) {
  Resolver resolver(scope);
  TaskParameters resolved = call.task_parameters;
  for_each_text(resolved, [&](std::string& text) { text = resolver.resolve(text); });
  return resolved;
}

std::optional<std::string> rows_source(std::string_view inputs) {
  inputs = trim(inputs);
  const std::optional<Reference> reference = next_reference(inputs);
  if (!reference || reference->subject != Subject::rows || reference->text.size() != inputs.size()) return std::nullopt;
  return std::string(reference->task);
}

std::vector<std::string> parse_inputs(std::string_view resolved) {
  if (resolved.size() > limits::loop_bytes) {
    throw Error("LIMIT_EXCEEDED", fmt::format("the loop's inputs are larger than the limit of {} MiB",
                                              limits::loop_bytes / limits::mebibyte));
  }
  std::vector<std::string> items = elements_of_inputs(resolved);
  if (items.size() > limits::loop_rows) {
    throw Error("LIMIT_EXCEEDED",
                fmt::format("the loop has more inputs than the limit of {}", with_commas(limits::loop_rows)));
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    const char* fault = nullptr;
    if (items[i].starts_with('{') != items[0].starts_with('{')) fault = "is not of the same kind as item 0";
    if (items[i].starts_with('[')) fault = "is an array";
    if (items[i] == "null") fault = "is null";
    if (fault != nullptr) {
      throw Error("INVALID_INPUTS",
                  fmt::format("the loop's inputs must be an array of primitives or objects, but item {} {}", i, fault),
                  {}, "use only text, numbers and booleans, or only objects; an object may hold anything");
    }
  }
  return items;
}

std::vector<std::string> source_tasks(std::string_view text) {
  std::vector<Reference> references;
  add_references(text, references);
  return names_in(references, &Reference::task, {Subject::value, Subject::rows, Subject::first_row, Subject::column});
}

std::vector<std::string> input_keys(const Task& task) {
  std::vector<Reference> references;
  add_references(task, references);
  return names_in(references, &Reference::name, {Subject::input_key});
}

std::vector<std::string> tasks_read_whole(const Job& job) {
  std::vector<Reference> references;
  for (const Task& task : job.tasks) add_references(task, references);
  return names_in(references, &Reference::task, {Subject::rows});
}

}  // namespace rowcall::model
