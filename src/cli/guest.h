#pragma once

#include <optional>

#include "cli/console.h"
#include "cli/invocation.h"
#include "service/home/home.h"

namespace rowcall::cli {

// What a SQL prompt or an attached Python takes from one owner to the next.
struct Luggage {
  std::string state;
  std::optional<TypedLine> line;  // Typed, and not yet run.
};

// Has the home's owner carry out the command, and gives its exit status. Nothing if no owner took it, because one
// is just coming or going, or if it has handed the command over. Throws Error if the owner dies meanwhile.
std::optional<int> visit_owner(const service::Home& home, Invocation invocation, Console& console, Luggage& luggage);

// Tells the owner that a server wants the home. False if it cannot be reached, as while it is leaving.
bool announce_server(const service::Home& home);

}  // namespace rowcall::cli
