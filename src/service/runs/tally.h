#pragma once

#include <cstdint>
#include <map>

#include "engine/state.h"

namespace rowcall::service {

// What this process is doing and has done.
struct Tally {
  std::int64_t runs_going = 0;
  std::int64_t runs_queued = 0;
  std::int64_t attempts_running = 0;
  std::map<engine::State, std::int64_t> runs_ended;
  std::map<engine::State, std::int64_t> attempts_ended;
};

}  // namespace rowcall::service
