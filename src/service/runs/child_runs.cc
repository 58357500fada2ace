// The part of Coordinator that runs a run_job_task's attempt as a child run.
#include <fmt/format.h>

#include "base/limits.h"
#include "service/access/job_access.h"
#include "service/runs/coordinator.h"
#include "service/runs/refusals.h"
#include "service/storage/existing.h"

namespace rowcall::service {

void Coordinator::start_child(LiveRun& parent, const engine::StartAttempt& start, const Launch& launch, Millis now) {
  const model::JobId job_id = std::get<model::RunJobTask>(launch.attempt.task->action).job_id;
  const store::Id task_id = parent.task_id(start.key.task);
  std::optional<store::RunRecord> child;
  if (start.continued) {
    const auto attempt = parent.find_attempt(start.key);
    if (attempt && attempt->child_run_id) child = store_.find_run(*attempt->child_run_id);
  } else if (start.keeps_child) {
    child = child_to_keep(store_, task_id, start.key.index);
  }
  if (child && child->job_id != job_id) child.reset();
  const store::RunRecord& above = parent.record();
  const store::RunRequest request{
      .parameters = launch.attempt.arguments.named,
      .limit = above.request.limit,
      .python = above.request.python,
      .strict = above.request.strict,
      .task_parameters = launch.task_parameters,
      .warehouse = above.request.warehouse,
      .started_by = above.request.identity,
      .given_identity = above.request.given_identity,
      .identity = job_identity({store_}, *actor(home_owner).team, job_id, parent.jobs()->at(job_id)->settings_json,
                               above.request.given_identity)};
  store::Id child_id = child ? child->id : 0;
  if (!child) {
    child_id = create({.job_id = job_id,
                       .definition_id = above.definition_id,
                       .origin = {above.origin.folder, above.origin.job, above.origin.target, above.origin.variables},
                       .request = request,
                       .parent_run_id = above.id,
                       .parent_attempt_id = launch.attempt_id},
                      parent.jobs(), parent.caller(), now)
                   .record()
                   .id;
  } else if (start.continued) {
    enqueue(take_up_interrupted(*child, parent.jobs(), parent.caller()), now);
  } else {
    // The child may have been repaired by itself meanwhile. If that is over and went well, nothing is left to do.
    const bool has_ended = engine::has_ended(child->state.state);
    // Only a repair that mends children keeps that of a success.
    const auto last = store_.find_attempt(task_id, start.key.index, start.key.number - 1);
    const RepairRequest wanted{.mends_children = last && last->state == engine::State::success};
    const engine::Repair repair =
        has_ended ? choose_repair(store_, child_id, *parent.jobs()->at(job_id), wanted) : engine::Repair{};
    if (!has_ended || (repair.tasks.empty() && engine::succeeded(child->state.state))) {
      store_.set_child_run(launch.attempt_id, child_id);
      report_child(launch.attempt_id, *child, now);
      return;
    }
    child->definition_id = above.definition_id;
    child->request = request;
    child->parent_attempt_id = launch.attempt_id;
    reopen(*child, parent.jobs(), repair, parent.caller(), now);
  }
  store_.set_child_run(launch.attempt_id, child_id);
  flights_.at(launch.attempt_id).child_run_id = child_id;
}

// Validation sees only the jobs in one bundle, and saved jobs can close a cycle that would wait on itself for ever.
std::optional<Problem> Coordinator::why_child_cannot_start(LiveRun& parent, model::JobId job_id) {
  if (!parent.jobs()->contains(job_id)) return Problem{"JOB_NOT_FOUND", fmt::format("there is no job {}", job_id)};
  int depth = 0;
  for (std::optional<store::RunRecord> above = parent.record(); above;
       above = above->parent_run_id ? store_.find_run(*above->parent_run_id) : std::nullopt) {
    if (above->job_id == job_id) return Problem{"JOB_CYCLE", fmt::format("job '{}' would run itself", above->name)};
    if (++depth > limits::child_job_depth) {
      return Problem{"LIMIT_EXCEEDED",
                     fmt::format("child jobs nest deeper than the limit of {}", limits::child_job_depth)};
    }
  }
  return why_child_is_denied(parent.record(), job_id);
}

std::optional<Problem> Coordinator::why_child_is_denied(const store::RunRecord& parent, model::JobId job_id) {
  const Actor identity = actor(parent.request.identity);
  if (identity.is_admin()) return std::nullopt;
  // Jobs that run from an administrator's own files have no permissions yet.
  const auto child = store_.find_job(job_id);
  if (!parent.origin.folder.empty() && parent.origin.settings.empty() && child && child->kind == store::JobKind::seen)
    return std::nullopt;
  // Nor do those of one deployment need any for each other.
  const auto own = store_.find_job(parent.job_id);
  const auto is_deployed = [](const auto& job) { return job && job->kind == store::JobKind::deployed; };
  if (is_deployed(own) && is_deployed(child) && own->origin.folder == child->origin.folder) return std::nullopt;
  if (level_of({store_}, identity, job_object(job_id)) >= Permission::run) return std::nullopt;
  return Problem{permission_denied,
                 fmt::format("User {} does not have CAN_MANAGE_RUN on job {}.", identity.name(), job_id)};
}

// The message leaves out the child's id, so that equal failures of many iterations group together.
void Coordinator::report_child(store::Id attempt_id, const store::RunRecord& child, Millis now) {
  tasks::Outcome outcome;
  const engine::RunState& state = child.state;
  if (!engine::has_ended(state.state)) {
    outcome.error = {"CHILD_RUN_UNFINISHED",
                     fmt::format("A repair of this run of job '{}' has not finished.", child.name)};
  } else if (!engine::succeeded(state.state)) {
    outcome.error = {"CHILD_RUN_FAILED",
                     fmt::format("Job '{}' ended {}. {}", child.name, engine::name_of(state.state), state.message)};
    // With the refusal's code, the attempt is not retried either.
    if (const auto refusal = refusal_in(store_, child)) {
      outcome.error->code = refusal->code;
      if (state.message.find(refusal->message) == std::string::npos) outcome.error->message += " " + refusal->message;
    }
  }
  outcome.warnings = store_.warnings(child.id);
  report(attempt_id, std::move(outcome), now);
}

}  // namespace rowcall::service
