#include "service/inputs/upstream.h"

#include <fmt/format.h>

#include "base/json_text.h"
#include "service/storage/existing.h"

namespace rowcall::service {

model::RunFacts run_facts(const model::Job& job, const store::RunRecord& run, model::Upstream& upstream) {
  model::RunFacts facts{run.id,
                        run.state.repair_count,
                        run.state.start_time,
                        run.parent_run_id ? "run_job_task" : run.request.trigger.type,
                        run.request.repair_parameters,
                        run.request.trigger.time,
                        run.request.trigger.details,
                        run.request.repair_task_parameters};
  facts.task_parameters.lay_over(run.request.task_parameters);
  facts.parameters.insert(run.request.parameters.begin(), run.request.parameters.end());
  std::vector<std::string> defaulted;
  for (const auto& [name, fallback] : job.parameters) {
    if (model::fits_trigger(fallback, facts) && facts.parameters.emplace(name, fallback).second)
      defaulted.push_back(name);
  }
  const model::RunFacts unresolved = facts;
  for (const std::string& name : defaulted) {
    facts.parameters[name] = model::resolve(job.parameters.at(name), {job, unresolved, upstream});
  }
  return facts;
}

model::TaskFacts StoredUpstream::facts(std::string_view task_key) {
  const store::TaskRecord& found = task(task_key);
  const engine::Progress& progress = found.state.progress;
  const auto attempt = standing_attempt(store_, found);
  return {attempt ? store::attempt_run_id(attempt->id) : store::task_run_id(found.id), progress.attempts,
          std::string(engine::has_ended(progress.state) ? engine::name_of(progress.state) : "")};
}

std::optional<std::string> StoredUpstream::value(std::string_view task_key, std::string_view name) {
  std::pair<std::string, std::string> key(task_key, name);
  if (const auto known = values_.find(key); known != values_.end()) return known->second;
  const store::TaskRecord& found = task(task_key);
  std::optional<std::string> json;
  if (found.nested_key == task_key && found.state.current) {
    std::vector<std::string> collected;
    for (auto cursor = store_.iterations(found); const auto iteration = cursor.next();) {
      if (iteration->progress.state == engine::State::excluded) continue;
      const auto each = iteration->attempt ? store_.task_value(iteration->attempt->id, name) : std::nullopt;
      collected.push_back(each.value_or("null"));
    }
    json = json_array(collected);
  } else if (const auto attempt = standing_attempt(store_, found)) {
    json = store_.task_value(attempt->id, name);
  }
  // A loop that is still running sets more values without any task moving on.
  if (engine::has_ended(found.state.progress.state)) values_.emplace(std::move(key), json);
  return json;
}

std::optional<std::vector<std::string>> StoredUpstream::rows(std::string_view task_key, bool first_only) {
  const auto list = list_of(task_key, !first_only);
  if (!list) return std::nullopt;
  return store_.list_items(*list, first_only ? 1 : -1);
}

std::optional<store::Id> StoredUpstream::list_of(std::string_view task_key, bool must_be_whole) {
  const store::TaskRecord& found = task(task_key);
  const auto attempt = standing_attempt(store_, found);
  if (!attempt || !engine::succeeded(found.state.progress.state)) return std::nullopt;
  if (!attempt->list_id) {
    throw Error("INVALID_RUN_CONFIGURATION", fmt::format("task '{}' has no rows, because it ran no query", task_key));
  }
  if (must_be_whole && store_.list(*attempt->list_id).is_cut) {
    throw Error("INVALID_RUN_CONFIGURATION",
                fmt::format("only the first rows of task '{0}' were kept, as nothing read them when it ran; "
                            "repair the run with --task {0}",
                            task_key));
  }
  return attempt->list_id;
}

void StoredUpstream::forget() {
  tasks_.clear();
  values_.clear();
}

const store::TaskRecord& StoredUpstream::task(std::string_view key) {
  if (tasks_.empty()) tasks_ = store_.tasks(run_id_);
  return store::find_task(tasks_, key);
}

}  // namespace rowcall::service
