#include "bundle/file_patterns.h"

#include <ranges>

#include <fnmatch.h>

#include "base/text.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

// `reached[i]` says whether the first i names of the pattern can stand for the path so far.
bool matches(const std::vector<std::string>& names, const fs::path& path) {
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const fs::path& name : path) {
    std::vector<bool> next(reached.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!reached[i]) continue;
      if (names[i] == "**") {
        next[i] = next[i + 1] = reached[i + 1] = true;
      } else if (fnmatch(names[i].c_str(), name.c_str(), 0) == 0) {
        next[i + 1] = true;
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

void FilePatterns::add(const fs::path& folder, std::string_view line) {
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  if (line.starts_with('#')) return;
  Pattern pattern{.folder = folder, .is_negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
  line.remove_prefix(pattern.is_negated ? 1 : 0);
  line.remove_suffix(pattern.only_folders ? 1 : 0);
  for (std::string& name : split(line, '/')) {
    if (name == ".." && pattern.names.empty()) {
      pattern.folder = pattern.folder.parent_path();
    } else if (!name.empty() && name != ".") {
      pattern.names.push_back(std::move(name));
    }
  }
  if (pattern.names.empty()) return;
  if (line.find('/') == std::string_view::npos) pattern.names.insert(pattern.names.begin(), "**");
  patterns_.push_back(std::move(pattern));
}

void FilePatterns::add_ignore_file_of(const fs::path& folder) {
  if (!is_file(folder / ".gitignore")) return;
  for (const std::string& line : split(read_text_file(folder / ".gitignore"), '\n')) add(folder, line);
}

std::optional<bool> FilePatterns::match(const fs::path& path, bool is_folder) const {
  const fs::path* folder = nullptr;
  std::optional<fs::path> rest;
  for (const Pattern& pattern : std::views::reverse(patterns_)) {
    if (folder == nullptr || folder->native() != pattern.folder.native()) rest = path_below(pattern.folder, path);
    folder = &pattern.folder;
    if (rest && *rest != "." && (is_folder || !pattern.only_folders) && matches(pattern.names, *rest))
      return !pattern.is_negated;
  }
  return std::nullopt;
}

}  // namespace rowcall::bundle
