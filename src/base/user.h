#pragma once

#include <string>

namespace rowcall {

// Of the account that this process runs as.
std::string user_name();

}  // namespace rowcall
