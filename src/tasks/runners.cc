#include "tasks/runners.h"

#include "tasks/cluster/attempts.h"
#include "tasks/cluster/session.h"
#include "tasks/compute.h"
#include "tasks/condition.h"
#include "tasks/confinement.h"
#include "tasks/live_output.h"
#include "tasks/python_host.h"
#include "tasks/refusals.h"
#include "tasks/replay.h"
#include "tasks/rights.h"
#include "tasks/sql_code.h"

namespace rowcall::tasks {

struct Runners::State {
  State(const fs::path& cache_folder, fs::path secrets_folder, WarehouseSource source)
      : warehouse(std::move(source)),
        secrets(std::move(secrets_folder)),
        python(cache_folder, facilities),
        clusters(python.parents(), secrets, cache_folder / "spark-sessions") {}

  void run(Context& context) {
    const model::Task& task = *context.attempt.task;
    // Even when it is stopped already, a resumed SQL task must find out whether it had finished.
    if (const auto* sql = std::get_if<model::SqlTask>(&task.action)) {
      run_sql_task(*sql, context);
    } else if (context.stop.stop_requested()) {
      throw canceled();
    } else if (const auto* condition = std::get_if<model::ConditionTask>(&task.action)) {
      const TextMap& operands = context.attempt.arguments.named;
      const bool holds = condition_holds(condition->comparison, operands.at("left"), operands.at("right"), task.place);
      context.outcome.output.result = holds ? "true" : "false";
    } else if (const auto* unsupported = std::get_if<model::UnsupportedTask>(&task.action)) {
      Problem reason = unsupported->reason;
      reason.severity = Severity::error;
      throw Error(std::move(reason));
    } else {
      std::optional<LiveOutput::Entry> listed;  // What a called notebook shows goes to its caller, once it has ended.
      if (context.attempt.notebook_depth == 0 && context.attempt.identity.run_id != 0)
        listed.emplace(live_output, context);
      python.run(context);
    }
  }

  WarehouseSource warehouse;
  Secrets secrets;
  Facilities facilities;
  LiveOutput live_output;
  PythonHost python;
  Clusters clusters;
};

Runners::Runners(const fs::path& cache_folder, fs::path secrets_folder,
                 std::function<warehouse::Warehouse&()> warehouse)
    : state_(std::make_unique<State>(cache_folder, std::move(secrets_folder), std::move(warehouse))) {
  state_->facilities.cache_folder = cache_folder;
  state_->facilities.run = std::bind_front(&Runners::run, this);
}

Runners::~Runners() = default;

void Runners::warm_up(const model::Job& job, const std::shared_ptr<const Caller>& caller) {
  for (const model::Task& task : job.tasks) {
    try {
      if (!task.disabled) state_->python.warm_up(task.body(), caller);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the task's attempt will report it.
    }
  }
}

Outcome Runners::run(const Attempt& attempt, const std::stop_token& stop) {
  Outcome outcome;
  Context context(attempt, outcome, state_->warehouse, state_->secrets, stop);
  try {
    state_->secrets.redactor();  // What could not be masked must not run.
    check_may_start(context);
    context.confinement = confinement_for(context, state_->facilities);
    begin_journal(context, state_->facilities);
    start_compute(context, state_->facilities);
    if (attempt.cluster) join_cluster(context, state_->clusters);
    state_->run(context);
  } catch (const std::exception& exception) {
    context.fail(problem_of(exception));
  }
  if (context.cluster != nullptr) context.cluster->close();
  end_journal(context);
  if (fail_for_caught_refusal(outcome)) context.transcript.fail(describe(*outcome.error));
  context.transcript.end_cell();
  if (outcome.error && outcome.error->place.file.empty()) outcome.error->place = attempt.task->place;
  if (outcome.error && attempt.notebook_depth == 0) note_writes(context);
  // The engine reads a condition's result, and other tasks read a table that is kept whole.
  if (std::holds_alternative<model::ConditionTask>(attempt.task->action) && !outcome.error) return outcome;
  // The notebook that called this one gets its exit value whole.
  std::optional<std::string> passed_on;
  if (attempt.notebook_depth > 0) passed_on.swap(outcome.output.result);
  context.redactor()->redact(outcome, !attempt.keeps_all_rows);
  conceal_passwords(outcome, !attempt.keeps_all_rows);
  if (passed_on) passed_on.swap(outcome.output.result);
  return outcome;
}

void Runners::end_sandboxes(std::int64_t run_id) { state_->python.parents().end_confined(run_id); }

Facilities& Runners::facilities() { return state_->facilities; }

Clusters& Runners::clusters() { return state_->clusters; }

LiveOutput& Runners::live_output() { return state_->live_output; }

Secrets& Runners::secrets() { return state_->secrets; }

}  // namespace rowcall::tasks
