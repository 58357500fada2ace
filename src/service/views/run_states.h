#pragma once

#include <string>

#include "base/json.h"
#include "engine/state.h"
#include "service/storage/records.h"

// The engine's states in the words of the commands and of the Jobs API.
namespace rowcall::service {

// Unfinished, with no process driving it.
bool is_interrupted(const store::RunRecord& run, bool home_has_owner);

// A result state once ended; else QUEUED, RUNNING or INTERRUPTED.
std::string_view run_state_name(const store::RunRecord& run, bool home_has_owner);
// A result state once ended; else PENDING, RUNNING or WAITING_FOR_RETRY.
std::string_view iteration_state_name(const engine::Progress& progress);

struct Phase {
  const char* life_cycle;
  const char* status;
  const char* code = nullptr;  // Of the termination.
  const char* type = "SUCCESS";
};

Phase phase_of(engine::State state, bool is_run);
// Both `state`, which the SDK's waiter reads, and the newer `status`.
void add_state(Json& json, engine::State state, const Phase& phase, const std::string& message);
void add_times(Json& json, engine::State state, Millis start, Millis end, const char* duration_name);

}  // namespace rowcall::service
