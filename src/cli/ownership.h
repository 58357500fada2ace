#pragma once

#include "cli/context.h"

namespace rowcall::cli {

// Carries out a command that needs the home's owner: as that, or as its guest. Gives the exit status.
int own_or_visit(const Context& context);

}  // namespace rowcall::cli
