#pragma once

#include <optional>
#include <vector>

#include "store/store.h"

// Which changes of state are worth a notification, and what it says.
namespace rowcall::service {

struct Event {
  enum class Kind { start, success, failure };

  Kind kind;
  std::optional<std::size_t> task;  // Its position; nothing for the run.
};

// These add the events that have a destination.
void note_run_events(const model::Webhooks& webhooks, const engine::RunState& before, const engine::RunState& after,
                     std::vector<Event>& events);
void note_task_events(const model::Job& job, std::size_t task, engine::State before, engine::State after,
                      std::vector<Event>& events);

// Call it in the transaction that changed the state.
void store_event(store::Store& store, const store::RunRecord& run, const model::Job& job, const Event& event,
                 Millis now);

}  // namespace rowcall::service
