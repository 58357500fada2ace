#include "base/confined_folder.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/finally.h"
#include "base/object_store.h"
#include "base/secrecy.h"
#include "base/text.h"

namespace rowcall {
namespace {

constexpr int as_folder = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

std::optional<ConfinedFolder::Entry> entry_of(const struct stat& status, std::string name) {
  const bool is_folder = S_ISDIR(status.st_mode);
  if (!is_folder && !S_ISREG(status.st_mode)) return std::nullopt;
  return ConfinedFolder::Entry{std::move(name), is_folder, is_folder ? 0 : status.st_size,
                               status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000};
}

// Its mode is 0 if there is nothing of that name.
struct stat status_in(const Descriptor& folder, const fs::path& name) {
  struct stat status{};
  fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
  return status;
}

UsageError link_refused(const std::string& shown) {
  return {"INVALID_PATH", fmt::format("'{}' is a link, and links are not followed", shown)};
}

UsageError in_the_way(const std::string& shown, bool is_folder) {
  return {"PATH_ALREADY_EXISTS", fmt::format("there is a {} '{}' already", is_folder ? "folder" : "file", shown)};
}

}  // namespace

fs::path ConfinedFolder::parse(std::string_view written) {
  constexpr std::size_t name_bytes_max = 240;  // Leaves room for a notebook's extension.
  constexpr std::size_t path_bytes_max = 2048;
  const auto refusal = [&](std::string_view cause) {
    return UsageError("INVALID_PATH",
                      fmt::format("the path '{}' {}", printable(first_characters(written, 200)), cause));
  };
  if (written.size() > path_bytes_max) throw refusal("is over the limit of 2,048 bytes");
  if (valid_utf8_length(written) < written.size() || printable(written) != written)
    throw refusal("holds a control character, or is not UTF-8");
  fs::path path;
  for (const std::string& name : split(written, '/')) {
    if (name == "..") throw refusal("holds '..'");
    if (name.size() > name_bytes_max) throw refusal("holds a name over the limit of 240 bytes");
    if (is_draft(name)) throw refusal("holds a name that Rowcall keeps for itself");
    if (!name.empty() && name != ".") path /= name;
  }
  return path;
}

std::optional<ConfinedFolder::Entry> ConfinedFolder::find(const fs::path& path) const {
  if (path.empty()) return Entry{.is_folder = true};
  if (store_) return store_->find(path);
  const Descriptor parent = enter_parent(path, false);
  return parent ? entry_of(status_in(parent, path.filename()), path.filename()) : std::nullopt;
}

std::vector<ConfinedFolder::Entry> ConfinedFolder::list(const fs::path& path, std::string_view after,
                                                        std::size_t most) const {
  if (store_) {
    std::vector<Entry> entries = store_->list(path);
    if (entries.empty() && !path.empty()) throw missing(path);
    std::erase_if(entries, [&](const Entry& entry) { return entry.name <= after; });
    entries.resize(std::min(entries.size(), most));
    return entries;
  }
  const Descriptor folder = enter(path, false);
  if (!folder && path.empty()) return {};
  if (!folder) throw missing(path);
  std::vector<Entry> entries;
  std::vector<std::string> names = names_in(folder, path);
  std::erase_if(names, [&](const std::string& name) { return name <= after || is_draft(name); });
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (entries.size() == most) break;
    if (auto entry = entry_of(status_in(folder, name), name)) entries.push_back(*std::move(entry));
  }
  return entries;
}

std::vector<ConfinedFolder::Entry> ConfinedFolder::walk(const fs::path& path, std::size_t most) const {
  if (store_) return store_->walk(path, most);
  std::vector<Entry> files;
  if (const auto own = find(path); !own || !own->is_folder) return files;
  for (const Entry& entry : list(path)) {
    if (files.size() == most) break;
    if (!entry.is_folder) files.push_back(entry);
    for (Entry& inner : entry.is_folder ? walk(path / entry.name, most - files.size()) : std::vector<Entry>()) {
      inner.name = entry.name + '/' + inner.name;
      files.push_back(std::move(inner));
    }
  }
  return files;
}

ConfinedFolder::OpenFile ConfinedFolder::open(const fs::path& path) const {
  if (store_) return store_->open(path);
  const Descriptor parent = enter_parent(path, false);
  if (!parent) throw missing(path);
  // Opening a named pipe would otherwise wait for a writer.
  Descriptor file(openat(parent.get(), path.filename().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) fail("read", path);
  const std::optional<Entry> entry = entry_of(status, path.filename());
  if (!entry || entry->is_folder) throw UsageError("PATH_NOT_FOUND", fmt::format("'{}' is not a file", shown(path)));
  return {std::move(file), *entry};
}

std::string ConfinedFolder::read(const fs::path& path, std::size_t first_bytes) const {
  const OpenFile file = store_ ? store_->open(path, first_bytes) : open(path);
  std::string bytes(std::min<std::size_t>(file.entry.size, first_bytes), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t size = ::read(file.descriptor.get(), bytes.data() + done, bytes.size() - done);
    if (size < 0) fail("read", path);
    if (size == 0) bytes.resize(done);
    done += size;
  }
  return bytes;
}

void ConfinedFolder::write(const fs::path& path, std::string_view bytes, bool overwrite) const {
  const auto fill = [&](int file) { return write_all(file, bytes); };
  if (!store_) return write_with(path, fill, overwrite);
  const Descriptor file = temporary_file();
  if (!fill(file.get())) fail("write", path);
  store_->write(path, file, overwrite);
}

void ConfinedFolder::copy_in(const fs::path& path, const Descriptor& source) const {
  if (store_) return store_->write(path, source, true);
  const auto fill = [&](int file) {
    for (off_t done = 0;;) {
      if (const ssize_t size = sendfile(file, source.get(), &done, std::size_t{1} << 30); size <= 0) return size == 0;
    }
  };
  write_with(path, fill, true);
}

void ConfinedFolder::write_with(const fs::path& path, const std::function<bool(int)>& fill, bool overwrite) const {
  const Descriptor parent = enter_parent(path, true);
  const fs::path name = path.filename();
  if (S_ISLNK(status_in(parent, name).st_mode)) throw link_refused(shown(path));
  const std::string draft = ".rowcall-draft-" + random_hex(8);
  const Finally tidying([&] { unlinkat(parent.get(), draft.c_str(), 0); });
  const Descriptor file(openat(parent.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               readers_ == Readers::owner_only ? 0600 : 0666));
  if (!file || !fill(file.get())) fail("write", path);
  sync(file, path);
  if (renameat2(parent.get(), draft.c_str(), parent.get(), name.c_str(), overwrite ? 0 : RENAME_NOREPLACE) != 0) {
    if (errno != EEXIST && errno != EISDIR) fail("write", path);
    throw in_the_way(shown(path), S_ISDIR(status_in(parent, name).st_mode));
  }
  sync(parent, path);
}

void ConfinedFolder::make_folders(const fs::path& path) const {
  if (!store_) enter(path, true);
}

void ConfinedFolder::remove(const fs::path& path, bool recursive) const {
  if (store_) {
    const std::vector<Entry> inside = walk(path, recursive ? SIZE_MAX : 1);
    if (inside.empty()) return store_->remove(path);
    if (!recursive) throw UsageError("DIRECTORY_NOT_EMPTY", fmt::format("the folder '{}' is not empty", shown(path)));
    for (const Entry& file : inside) store_->remove(path / file.name);
    return;
  }
  const Descriptor parent = enter_parent(path, false);
  if (!parent) throw missing(path);
  remove_from(parent, path, recursive);
  sync(parent, path);
}

Descriptor ConfinedFolder::lock() const {
  Descriptor root = enter({}, true);
  while (flock(root.get(), LOCK_EX) != 0) {
    if (errno != EINTR) fail("lock", {});
  }
  return root;
}

std::string ConfinedFolder::shown(const fs::path& path) const { return path.empty() ? shown_as_ : shown_as_ / path; }

UsageError ConfinedFolder::missing(const fs::path& path) const {
  return {"PATH_NOT_FOUND", fmt::format("there is no '{}'", shown(path))};
}

Descriptor ConfinedFolder::enter(const fs::path& path, bool create) const {
  const mode_t mode = readers_ == Readers::owner_only ? 0700 : 0777;
  if (create && mkdir(root_.c_str(), mode) == 0) {
    sync_path(root_ / "..");
  } else if (create && errno != EEXIST) {
    fail("create", {});
  }
  Descriptor folder(::open(root_.c_str(), as_folder));
  if (!folder && errno == ENOENT && !create) return {};
  if (!folder) fail("open", {});
  fs::path reached;
  for (const fs::path& name : path) {
    INVARIANT(name != ".." && name.is_relative());
    reached /= name;
    if (create && mkdirat(folder.get(), name.c_str(), mode) == 0) {
      sync(folder, reached);
    } else if (create && errno != EEXIST) {
      fail("create", reached);
    }
    Descriptor next(openat(folder.get(), name.c_str(), as_folder | O_NOFOLLOW));
    if (!next) {
      if (errno != ENOENT && errno != ENOTDIR) fail("open", reached);
      if (S_ISLNK(status_in(folder, name).st_mode)) throw link_refused(shown(reached));
      if (create) throw in_the_way(shown(reached), false);
      return {};
    }
    folder = std::move(next);
  }
  return folder;
}

Descriptor ConfinedFolder::enter_parent(const fs::path& path, bool create) const {
  if (path.empty()) throw UsageError("INVALID_PATH", fmt::format("name something inside '{}'", shown(path)));
  INVARIANT(path.filename() != "..");
  return enter(path.parent_path(), create);
}

std::vector<std::string> ConfinedFolder::names_in(const Descriptor& folder, const fs::path& path) const {
  dirent** found = nullptr;
  const int count = scandirat(folder.get(), ".", &found, nullptr, nullptr);
  if (count < 0) fail("list", path);
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    if (const std::string_view name = found[i]->d_name; name != "." && name != "..") names.emplace_back(name);
    std::free(found[i]);
  }
  std::free(static_cast<void*>(found));
  return names;
}

void ConfinedFolder::remove_from(const Descriptor& parent, const fs::path& path, bool recursive) const {
  const fs::path name = path.filename();
  if (unlinkat(parent.get(), name.c_str(), 0) == 0) return;
  if (errno != EISDIR) fail("delete", path);
  const Descriptor folder(openat(parent.get(), name.c_str(), as_folder | O_NOFOLLOW));
  if (!folder) fail("delete", path);
  if (const auto names = names_in(folder, path); recursive || std::ranges::all_of(names, is_draft)) {
    for (const std::string& inner : names) remove_from(folder, path / inner, recursive);
  }
  if (unlinkat(parent.get(), name.c_str(), AT_REMOVEDIR) != 0) fail("delete", path);
}

void ConfinedFolder::sync(const Descriptor& opened, const fs::path& path) const {
  if (fsync(opened.get()) != 0) fail("sync", path);
}

void ConfinedFolder::fail(std::string_view action, const fs::path& path) const {
  if (errno == ENOENT) throw missing(path);
  if (errno == ELOOP) throw link_refused(shown(path));
  if (errno == ENOTEMPTY)
    throw UsageError("DIRECTORY_NOT_EMPTY", fmt::format("the folder '{}' is not empty", shown(path)));
  throw system_failure(fmt::format("{} {}", action, shown(path)));
}

}  // namespace rowcall
