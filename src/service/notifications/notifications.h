#pragma once

#include <optional>
#include <vector>

#include "store/store.h"

// Which changes of state are worth a notification, and what it says.
namespace rowcall::service {

struct Event {
  enum class Kind { start, success, failure, overrun };

  Kind kind;
  std::optional<std::size_t> task;  // Its position; nothing for the run.
  engine::State state = engine::State::running;
};

// Before an e-mail address, in the place of a destination. No name of one has these signs.
inline constexpr std::string_view mail_prefix = "mail://";

// These add the events that someone is to hear of.
void note_run_events(const model::Job& job, const engine::RunState& before, const engine::RunState& after,
                     std::vector<Event>& events);
void note_task_events(const model::Job& job, std::size_t task, engine::State before, engine::State after,
                      std::vector<Event>& events);
// It also gives the run a warning. A resumed run or a retry that has that one already adds nothing.
void note_overrun(store::Store& store, const store::RunRecord& run, const model::Job& job,
                  std::optional<std::size_t> task, std::vector<Event>& events);

// Call it in the transaction that changed the state.
void store_event(store::Store& store, const store::RunRecord& run, const model::Job& job, const Event& event,
                 Millis now);

}  // namespace rowcall::service
