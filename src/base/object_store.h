#pragma once

#include <deque>
#include <mutex>

#include "base/confined_folder.h"
#include "base/json.h"
#include "base/location_settings.h"

namespace rowcall {

// A prefix in S3 or Azure, for one statement. It has no folders but those that its files lie in. Its methods are those
// of ConfinedFolder, and paths begin at the prefix.
class ObjectStore {
 public:
  using Entry = ConfinedFolder::Entry;

  // `shown_as` is the job's own address for the prefix, by which the project finds it again.
  ObjectStore(StoreSettings settings, SecretReader secrets, std::string shown_as, Project project)
      : settings_(std::move(settings)),
        secrets_(std::move(secrets)),
        shown_as_(std::move(shown_as)),
        project_(std::move(project)) {}

  std::optional<Entry> find(const fs::path& path) const;
  std::vector<Entry> list(const fs::path& path) const;
  std::vector<Entry> walk(const fs::path& path, std::size_t most, std::string_view after = "") const;
  // Gives a local copy, of that many bytes at most.
  ConfinedFolder::OpenFile open(const fs::path& path, std::size_t first_bytes = SIZE_MAX) const;
  void write(const fs::path& path, const Descriptor& source, bool overwrite) const;
  void remove(const fs::path& path) const;

  void check_writable() const;
  std::string real_address(const fs::path& path) const {
    return Address{settings_.address.scheme, settings_.address.store, key_of(path)}.key();
  }
  const Project& project() const { return project_; }

 private:
  Json call(const char* verb, const fs::path& path, Json request = Json::object()) const;
  Json client() const;
  std::vector<Entry> entries_of(const Json& listing, const fs::path& path) const;
  std::string key_of(const fs::path& path) const;

  StoreSettings settings_;
  SecretReader secrets_;
  std::string shown_as_;
  Project project_;

  // A reader opens a file several times.
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<fs::path, ConfinedFolder::OpenFile>> copies_;
};

// It has no name, and goes with its last descriptor. Throws Error.
Descriptor temporary_file();
// By which a file that is open can be opened again.
inline std::string path_of(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

}  // namespace rowcall
