#pragma once

#include <string_view>

#include "model/job.h"

namespace rowcall::tasks {

// Equality compares text and the other comparisons numbers. Throws Error, at `place`, for an operand that is none.
bool condition_holds(model::Comparison comparison, std::string_view left, std::string_view right, const Place& place);

}  // namespace rowcall::tasks
