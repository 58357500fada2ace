#include "service/backup/backup.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/confined_folder.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

// Keeps permissions and times, and links as links. What is deleted meanwhile is left out.
void copy_as_it_is(const fs::path& from, const fs::path& to, fs::file_status status) {
  try {
    if (fs::is_symlink(status)) return fs::copy_symlink(from, to);
    if (fs::is_regular_file(status)) {
      fs::copy_file(from, to);
    } else if (fs::is_directory(status)) {
      fs::create_directory(to);
      for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const fs::path name = entry.path().filename();
        if (!ConfinedFolder::is_draft(name.native())) copy_as_it_is(entry, to / name, fs::symlink_status(entry));
      }
    } else {
      return;
    }
    fs::permissions(to, status.permissions());
    fs::last_write_time(to, fs::last_write_time(from));
  } catch (const fs::filesystem_error& failure) {
    if (failure.code() != std::errc::no_such_file_or_directory || failure.path1() != from) throw;
  }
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

// The store and the warehouse are copied as they are at one moment, with no commit under way. So every attempt that the
// copied store has as ended is in the copied warehouse, and every other statement there still has its receipt.
void copy_live_home(const Home& home, warehouse::Warehouse& warehouse, const Home& copy) {
  // A part may itself be a link to another disk.
  const auto copy_part = [&](auto part) {
    const fs::path from = (home.*part)();
    copy_as_it_is(from, (copy.*part)(), fs::status(from));
  };
  {
    store::Store reader(home.store_file());
    warehouse.copy_to(
        copy.warehouse_folder(), [&] { reader.hold_snapshot(); },
        [&] {
          reader.copy_to(copy.store_file());
          // DROP VOLUME deletes files, and writes of files have receipts, so these are copied while those wait.
          for (const auto part : {&Home::volumes_folder, &Home::dbfs_folder, &Home::mounts_file}) copy_part(part);
        });
  }
  for (const auto part : {&Home::settings_file, &Home::key_file, &Home::deployments_folder, &Home::workspace_folder,
                          &Home::secrets_folder})
    copy_part(part);
}

}  // namespace

void back_up(const Home& home, Warehouses& warehouses, Deployments& deployments, const fs::path& folder) {
  if (is_inside(folder, home.volumes_folder()) || is_inside(folder, home.dbfs_folder()))
    throw UsageError("INVALID_PATH", "a copy cannot lie inside what it copies", {folder.string()});
  make_whole(folder, home.folder(), [&](const Home& copy) {
    deployments.hold_still([&] { copy_live_home(home, warehouses.embedded(), copy); });
  });
}

void restore(const fs::path& backup, const Home& home) {
  const Home source(backup);
  if (!fs::exists(source.store_file()))
    throw UsageError("NOT_A_BACKUP", "this folder holds no run store", {backup.string()});
  if (source.has_owner()) throw UsageError("NOT_A_BACKUP", "this folder is a home that is in use", {backup.string()});
  make_whole(home.folder(), backup, [&](const Home& copy) {
    for (const fs::directory_entry& entry : fs::directory_iterator(backup))
      copy_as_it_is(entry, copy.folder() / entry.path().filename(), fs::symlink_status(entry));
    const store::Store check(copy.store_file());  // Refuses one that is damaged or too new.
  });
}

}  // namespace rowcall::service
