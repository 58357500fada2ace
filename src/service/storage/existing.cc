#include "service/storage/existing.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace rowcall::service {

using store::Id;

store::RunRecord existing_run(store::Store& store, Id run_id) {
  if (auto run = store.find_run(run_id)) return std::move(*run);
  throw UsageError("RUN_NOT_FOUND", fmt::format("there is no run {}", run_id), {}, "see `rowcall runs list`");
}

store::RunRecord repairable_run(store::Store& store, Id run_id, bool is_live) {
  store::RunRecord run = existing_run(store, run_id);
  if (engine::has_ended(run.state.state)) return run;
  if (is_live) {
    throw UsageError("RUN_ACTIVE", fmt::format("run {} is still going", run_id), {},
                     fmt::format("wait for it, or stop it with `rowcall runs cancel {}`", run_id));
  }
  throw UsageError(
      "RUN_INTERRUPTED", fmt::format("run {} was interrupted", run_id), {},
      fmt::format("finish it with `rowcall resume {0}`, or end it with `rowcall runs cancel {0}`", run_id));
}

store::RunRecord resumable_run(store::Store& store, Id run_id) {
  store::RunRecord run = existing_run(store, run_id);
  if (engine::has_ended(run.state.state)) {
    throw UsageError("RUN_ENDED", fmt::format("run {} has ended", run_id), {},
                     fmt::format("rerun what did not succeed with `rowcall repair {}`", run_id));
  }
  if (!run.parent_attempt_id) return run;
  throw UsageError("RUN_INTERRUPTED", fmt::format("run {} goes on only together with its parent", run_id), {},
                   fmt::format("resume run {}", run.parent_run_id.value()));
}

std::optional<store::RunRecord> child_to_keep(store::Store& store, Id task_id, store::Index index) {
  std::vector<store::AttemptRecord> attempts = store.attempts(task_id, index);
  if (!attempts.empty() && attempts.back().state == engine::State::running) attempts.pop_back();
  const auto child_of = [&](const store::AttemptRecord& attempt) {
    return attempt.child_run_id ? store.find_run(*attempt.child_run_id) : std::nullopt;
  };
  for (auto each = attempts.rbegin(); each != attempts.rend() && each->state != engine::State::success; ++each) {
    if (auto child = child_of(*each); child && engine::succeeded(child->state.state)) return child;
    // A pass that began with a new child had found the earlier ones outdated.
    const auto earlier = std::ranges::subrange(std::next(each), attempts.rend());
    if (!earlier.empty() && earlier.front().pass != each->pass && each->child_run_id &&
        std::ranges::count(earlier, each->child_run_id, &store::AttemptRecord::child_run_id) == 0)
      break;
  }
  return attempts.empty() ? std::nullopt : child_of(attempts.back());
}

std::optional<Id> waiting_parent(store::Store& store, const store::RunRecord& child) {
  if (!child.parent_run_id || child.state.repair_count == 0 || !engine::succeeded(child.state.state))
    return std::nullopt;
  const auto caller = store.caller_of_child(*child.parent_run_id, child.id);
  if (!caller || store.attempts(caller->first, caller->second).back().state == engine::State::success)
    return std::nullopt;
  const auto kept = child_to_keep(store, caller->first, caller->second);
  return kept && kept->id == child.id ? child.parent_run_id : std::nullopt;
}

store::IterationRecord existing_iteration(store::Store& store, const store::TaskRecord& loop, store::Index index) {
  if (auto found = index < 0 ? std::nullopt : store.iterations(loop, index).next()) return std::move(*found);
  throw UsageError("NO_SUCH_ITERATION", fmt::format("'{}' has {}, numbered from 0, so there is no iteration {}",
                                                    loop.key, counted(loop.state.loop.total, "iteration"), index));
}

store::JobRecord existing_job(store::Store& store, model::JobId job_id) {
  if (auto job = store.find_job(job_id)) return std::move(*job);
  throw UsageError("JOB_NOT_FOUND", fmt::format("there is no job {}", job_id));
}

std::shared_ptr<const model::Job> stored_job(store::Store& store, const store::RunRecord& run) {
  return model::deserialize(store.definition(run.definition_id)).at(run.job_id);
}

std::optional<store::AttemptRecord> standing_attempt(store::Store& store, const store::TaskRecord& task) {
  auto attempt = store.find_attempt(task.id, engine::whole_task, task.state.progress.attempts - 1);
  return attempt && attempt->state == task.state.progress.state ? attempt : std::nullopt;
}

}  // namespace rowcall::service
