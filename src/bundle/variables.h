#pragma once

#include "bundle/configuration.h"
#include "bundle/load.h"

namespace rowcall::bundle {

// Gives each variable a `value`, or leaves it its `lookup`, from the strongest source that has one. Returns the
// values that came from flags or the environment.
TextMap assign_variables(Configuration& configuration, const Request& request, Documents& documents,
                         model::Report& report);

}  // namespace rowcall::bundle
