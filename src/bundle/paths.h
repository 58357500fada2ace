#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// Questions about paths that users wrote. None throws: a name that is too long is simply no file.
namespace rowcall::bundle {

bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
// In lower case, with its dot.
std::string extension_of(const fs::path& path);

// Without ".", ".." and a final slash.
fs::path tidy(const fs::path& path);
// The rest of `path`, if it is `folder` or inside it. Both are tidy.
std::optional<fs::path> path_below(const fs::path& folder, const fs::path& path);

// Sorted.
std::vector<fs::path> entries_of(const fs::path& folder);
bool has_wildcards(std::string_view pattern);
// Sorted. Each of *, ? and [...] stays within one name.
std::vector<fs::path> glob(const fs::path& folder, const fs::path& pattern);

}  // namespace rowcall::bundle
