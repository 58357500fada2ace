#pragma once

#include <string>
#include <string_view>

// For the few statements that Rowcall writes around users' names.
namespace rowcall::sql {

std::string backticked(std::string_view name);
std::string string_literal(std::string_view text);
// One line that selects whichever of the two is not empty, with its line end; or nothing.
std::string use_statements(std::string_view catalog, std::string_view schema);

}  // namespace rowcall::sql
