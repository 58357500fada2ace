#pragma once

#include <functional>

#include "base/error.h"
#include "base/json.h"

// The library in src/lake, which is loaded on its first use.
namespace rowcall {

// Answers the library's requests for a table's files, from any thread. It may throw Error.
using LakeFiles = std::function<std::string(const Json& request, std::string_view bytes)>;

// Throws what `files` threw, or else Error with the library's message and PATH_NOT_FOUND, PATH_ALREADY_EXISTS,
// PERMISSION_DENIED or IO_ERROR.
Json call_lake(const Json& request, const LakeFiles& files = {});

}  // namespace rowcall
