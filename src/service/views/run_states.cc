#include "service/views/run_states.h"

namespace rowcall::service {

using engine::State;

bool is_interrupted(const store::RunRecord& run, bool home_has_owner) {
  return !engine::has_ended(run.state.state) && (run.interrupted || !home_has_owner);
}

std::string_view run_state_name(const store::RunRecord& run, bool home_has_owner) {
  if (is_interrupted(run, home_has_owner)) return "INTERRUPTED";
  return run.state.state == State::waiting ? "QUEUED" : engine::name_of(run.state.state);
}

std::string_view iteration_state_name(const engine::Progress& progress) {
  return progress.state == State::waiting && progress.retries > 0 ? "WAITING_FOR_RETRY"
                                                                  : engine::name_of(progress.state);
}

Phase phase_of(State state, bool is_run) {
  switch (state) {
    case State::blocked:
      return {"BLOCKED", "BLOCKED"};
    case State::waiting:
      return is_run ? Phase{"QUEUED", "QUEUED"} : Phase{"WAITING_FOR_RETRY", "WAITING"};
    case State::running:
      return {"RUNNING", "RUNNING"};
    case State::success:
      return {"TERMINATED", "TERMINATED", "SUCCESS"};
    case State::success_with_failures:
      return {"TERMINATED", "TERMINATED", "SUCCESS_WITH_FAILURES"};
    // Databricks reports a failed run of several tasks so, and its SDK's waiter raises on seeing it.
    case State::failed:
      return {is_run ? "INTERNAL_ERROR" : "TERMINATED", "TERMINATED", "RUN_EXECUTION_ERROR", "CLIENT_ERROR"};
    case State::timed_out:
      return {"TERMINATED", "TERMINATED", "CANCELED", "CLIENT_ERROR"};
    case State::canceled:
      return {"TERMINATED", "TERMINATED", "USER_CANCELED"};
    case State::disabled:
      return {"SKIPPED", "TERMINATED", "DISABLED"};
    case State::skipped:
      return {"SKIPPED", "TERMINATED", "MAX_CONCURRENT_RUNS_EXCEEDED", "CLIENT_ERROR"};
    default:
      return {"SKIPPED", "TERMINATED", "SKIPPED"};
  }
}

void add_state(Json& json, State state, const Phase& phase, const std::string& message) {
  json["state"] = {{"life_cycle_state", phase.life_cycle},
                   {"state_message", message},
                   {"user_cancelled_or_timedout", state == State::canceled || state == State::timed_out}};
  json["status"] = {{"state", phase.status}};
  if (!engine::has_ended(state)) return;
  json["state"]["result_state"] = engine::name_of(state);
  json["status"]["termination_details"] = {{"code", phase.code}, {"type", phase.type}, {"message", message}};
}

void add_times(Json& json, State state, Millis start, Millis end, const char* duration_name) {
  json["start_time"] = start;
  for (const char* name : {"setup_duration", "execution_duration", "cleanup_duration"}) json[name] = 0;
  json["end_time"] = engine::has_ended(state) ? end : 0;
  json[duration_name] = engine::has_ended(state) && start != 0 ? end - start : 0;
}

}  // namespace rowcall::service
