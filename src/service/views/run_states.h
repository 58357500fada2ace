#pragma once

#include <string>

#include "base/json.h"
#include "engine/state.h"

// The engine's states in the Jobs API's words.
namespace rowcall::service {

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
