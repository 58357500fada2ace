#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"

// For the few statements that Rowcall writes around users' names.
namespace rowcall::sql {

// Each part in backticks, with dots between.
std::string quoted_name(const std::vector<std::string>& parts);
std::string quoted_string(std::string_view text);
// One line that selects whichever of the two is not empty, with its line end; or nothing.
std::string use_statements(std::string_view catalog, std::string_view schema);

}  // namespace rowcall::sql
