#pragma once

#include <string_view>

#include "base/files.h"

namespace rowcall {

// One of the files or folders that Rowcall keeps beside its executable. Throws Error if it is missing.
fs::path installed(std::string_view name);

fs::path own_python();

}  // namespace rowcall
