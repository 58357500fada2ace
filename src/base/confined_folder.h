#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"
#include "base/time.h"

namespace rowcall {

class ObjectStore;

// A folder that no path can leave. Each name is opened from the folder before it and no link is followed, so there
// is no check that a change could slip past. What a call has changed is on disk when it returns.
//
// Paths are relative, and the empty one is the folder itself, which is made on the first write. A wrong path throws
// UsageError: INVALID_PATH, PATH_NOT_FOUND, PATH_ALREADY_EXISTS or DIRECTORY_NOT_EMPTY.
//
// A prefix in a real store can stand in its place. Its root is then a path that leads nowhere.
class ConfinedFolder {
 public:
  struct Entry {
    std::string name;
    bool is_folder = false;
    std::int64_t size = 0;
    Millis modified_time = 0;
  };
  struct OpenFile {
    Descriptor descriptor;
    Entry entry;
  };
  enum class Readers { as_usual, owner_only };

  // Errors write `shown_as` in the place of `root`.
  ConfinedFolder(fs::path root, fs::path shown_as, Readers readers = Readers::as_usual)
      : root_(std::move(root)), shown_as_(std::move(shown_as)), readers_(readers) {}
  ConfinedFolder(std::shared_ptr<const ObjectStore> store, const fs::path& shown_as)
      : root_("/dev/null" / shown_as), shown_as_(shown_as), store_(std::move(store)) {}

  // The names in a user's path, without "." and empty ones.
  static fs::path parse(std::string_view written);
  // A file that is still being written, or that a crash left so.
  static bool is_draft(std::string_view name) { return name.starts_with(".rowcall-draft-"); }

  // These see only files and folders. A list is in order of name, and starts after the name given.
  std::optional<Entry> find(const fs::path& path) const;
  std::vector<Entry> list(const fs::path& path, std::string_view after = "", std::size_t most = SIZE_MAX) const;
  // The files at any depth, each named by its path from there. Nothing if there is no such folder.
  std::vector<Entry> walk(const fs::path& path, std::size_t most = SIZE_MAX) const;
  OpenFile open(const fs::path& path) const;
  std::string read(const fs::path& path, std::size_t first_bytes) const;

  // Makes the folders above it. A reader, or a crash, finds the old content or the new.
  void write(const fs::path& path, std::string_view bytes, bool overwrite) const;
  void copy_in(const fs::path& path, const Descriptor& source) const;
  void make_folders(const fs::path& path) const;
  void remove(const fs::path& path, bool recursive) const;
  // Keeps out every other thread and process that asks for it, while the descriptor is open.
  Descriptor lock() const;

  const ObjectStore* store() const { return store_.get(); }
  const fs::path& root() const { return root_; }
  std::string shown(const fs::path& path) const;
  UsageError missing(const fs::path& path) const;

 private:
  void write_with(const fs::path& path, const std::function<bool(int)>& fill, bool overwrite) const;
  // Without `create`, no descriptor if there is no such folder.
  Descriptor enter(const fs::path& path, bool create) const;
  Descriptor enter_parent(const fs::path& path, bool create) const;
  std::vector<std::string> names_in(const Descriptor& folder, const fs::path& path) const;
  void remove_from(const Descriptor& parent, const fs::path& path, bool recursive) const;
  void sync(const Descriptor& opened, const fs::path& path) const;
  [[noreturn]] void fail(std::string_view action, const fs::path& path) const;

  fs::path root_;
  fs::path shown_as_;
  Readers readers_ = Readers::as_usual;
  std::shared_ptr<const ObjectStore> store_;
};

}  // namespace rowcall
