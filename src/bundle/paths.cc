#include "bundle/paths.h"

#include <algorithm>
#include <utility>

#include <fnmatch.h>

#include "base/text.h"

namespace rowcall::bundle {

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

std::string extension_of(const fs::path& path) { return to_lower(path.extension().string()); }

fs::path tidy(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::optional<fs::path> path_below(const fs::path& folder, const fs::path& path) {
  fs::path rest = path.lexically_relative(folder);
  if (rest.empty() || *rest.begin() == "..") return std::nullopt;
  return rest;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code not_a_folder;
  std::vector<fs::path> entries(fs::directory_iterator(folder, not_a_folder), fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

bool has_wildcards(std::string_view pattern) { return pattern.find_first_of("*?[") != std::string_view::npos; }

std::vector<fs::path> glob(const fs::path& folder, const fs::path& pattern) {
  std::vector<fs::path> matches{folder};
  for (const fs::path& part : pattern.lexically_normal()) {
    for (const fs::path& parent : std::exchange(matches, {})) {
      if (is_file(parent / part) || is_folder(parent / part)) {
        matches.push_back(tidy(parent / part));
      } else if (has_wildcards(part.native())) {
        for (fs::path& entry : entries_of(parent)) {
          if (fnmatch(part.c_str(), entry.filename().c_str(), 0) == 0) matches.push_back(std::move(entry));
        }
      }
    }
  }
  return matches;
}

}  // namespace rowcall::bundle
