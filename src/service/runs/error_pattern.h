#pragma once

#include <string>
#include <string_view>

namespace rowcall::service {

// An iteration's error with an ellipsis for what differs from row to row: the row's values, text in single quotes,
// numbers and ids. Errors of one cause then have one pattern. Empty if it would be the message itself.
std::string error_pattern(std::string_view message, std::string_view row);

}  // namespace rowcall::service
