#pragma once

#include <string_view>

#include "base/error.h"

namespace rowcall::sql {

// A cell's text lacks its MAGIC prefixes, so the problem is moved to where it is in the notebook's file.
Problem placed_in_file(Problem problem, std::string_view file, std::string_view text);

}  // namespace rowcall::sql
