#include "service/backup.h"

#include <fmt/format.h>
#include <unistd.h>

namespace rowcall::service {
namespace {

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

void copy_if_present(const fs::path& from, const fs::path& to) {
  if (fs::exists(from)) fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
}

void make_whole(const fs::path& target, const fs::path& source, const std::function<void(const Home&)>& fill) {
  if (fs::exists(target) && (!fs::is_directory(target) || !fs::is_empty(target))) {
    throw UsageError("NOT_EMPTY", "this exists already and is not an empty folder", {target.string()},
                     "name a new folder; nothing is ever overwritten");
  }
  if (is_inside(target, source))
    throw UsageError("INVALID_PATH", "a copy cannot lie inside what it copies", {target.string()});
  fs::path resolved = fs::weakly_canonical(target);
  if (!resolved.has_filename()) resolved = resolved.parent_path();
  const Home draft(fmt::format("{}.unfinished-{}", resolved.string(), gettid()));
  try {
    draft.create();
    fill(draft);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft.folder())) {
      if (!entry.is_symlink()) sync_path(entry.path());
    }
    sync_path(draft.folder());
    fs::rename(draft.folder(), resolved);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft.folder(), ignored);
    throw;
  }
  sync_path(resolved.parent_path());
}

}  // namespace

void back_up(Service& service, const fs::path& folder) {
  make_whole(folder, service.home().folder(), [&](const Home& copy) {
    service.snapshot(copy);
    copy_if_present(service.home().workspace_folder(), copy.workspace_folder());
  });
}

void restore(const fs::path& backup, const Home& home) {
  const Home source(backup);
  if (!fs::exists(source.store_file()))
    throw UsageError("NOT_A_BACKUP", "this folder holds no run store", {backup.string()});
  if (source.has_owner()) throw UsageError("NOT_A_BACKUP", "this folder is a home that is in use", {backup.string()});
  make_whole(home.folder(), backup, [&](const Home& copy) {
    copy_if_present(backup, copy.folder());
    const store::Store check(copy.store_file());  // Refuses one that is damaged or too new.
  });
}

}  // namespace rowcall::service
