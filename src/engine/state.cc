#include "engine/state.h"

#include <array>

namespace rowcall::engine {

std::string_view name_of(State state) {
  constexpr std::array names{"BLOCKED",
                             "PENDING",
                             "RUNNING",
                             "SUCCESS",
                             "SUCCESS_WITH_FAILURES",
                             "FAILED",
                             "TIMEDOUT",
                             "CANCELED",
                             "EXCLUDED",
                             "DISABLED",
                             "UPSTREAM_FAILED",
                             "UPSTREAM_CANCELED",
                             "MAXIMUM_CONCURRENT_RUNS_REACHED"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace rowcall::engine
