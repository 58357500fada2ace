#include "warehouse/files/overwriting.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace rowcall::warehouse {

std::optional<fs::path> first_foreign_file(const fs::path& root, const fs::path& path) {
  const fs::file_status status = fs::symlink_status(root / path);
  if (!fs::exists(status)) return std::nullopt;
  if (!fs::is_directory(status)) return path;
  for (fs::recursive_directory_iterator entry(root / path), end; entry != end; ++entry) {
    const fs::path name = entry->path().filename();
    if (ConfinedFolder::is_draft(name.native())) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !(entry->is_directory() || is_made_by_a_write(name))) {
      return entry->path().lexically_relative(root);
    }
  }
  return std::nullopt;
}

bool is_made_by_a_write(const fs::path& name) {
  static const RE2 pattern(R"(\.?(part-\d{5,}(-(tid-\d+-)?[0-9a-f]{8}.*)?|_SUCCESS|_(committed|started)_\w+)(\.crc)?)");
  return RE2::FullMatch(name.native(), pattern);
}

Error refusal_to_delete(const std::string& overwritten, const std::string& what) {
  return {"INVALID_PATH",
          fmt::format("Overwriting {} would delete {}.", overwritten, what),
          {},
          "Write to a folder of its own, or empty this one first."};
}

void check_may_delete(const ConfinedFolder& folder, const fs::path& path) {
  std::optional<fs::path> file = folder.store() == nullptr ? first_foreign_file(folder.root(), path) : std::nullopt;
  for (const ConfinedFolder::Entry& entry :
       folder.store() == nullptr ? std::vector<ConfinedFolder::Entry>() : folder.walk(path)) {
    if (entry.size > 0 && !is_made_by_a_write(fs::path(entry.name).filename())) file = path / entry.name;
  }
  if (file)
    throw refusal_to_delete(folder.shown(path), "files that no DataFrame wrote, such as " + folder.shown(*file));
}

}  // namespace rowcall::warehouse
