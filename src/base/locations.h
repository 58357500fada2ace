#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/address.h"
#include "base/confined_folder.h"
#include "base/location_settings.h"

namespace rowcall {

// A file or folder that an address leads to, inside the folder that it cannot leave.
struct Location {
  ConfinedFolder folder;
  fs::path path;
  std::string key;        // Of the folder's address. Empty in a volume, and for a local path.
  bool is_local = false;  // It was named as a path of this machine.

  // By the user's address. One in a volume or on this machine has no scheme.
  std::string shown() const { return folder.shown(path); }
  // Always with a scheme.
  std::string url() const;
  Location operator/(const fs::path& rest) const { return {folder, path / rest, key, is_local}; }
  fs::path real() const { return path.empty() ? folder.root() : folder.root() / path; }
};

// The one way from an address to its bytes. Volumes and DBFS are in the home unless they are mapped, and cloud storage
// is only ever where it is mapped. Its methods throw Error.
class Locations {
 public:
  // A write makes a mapped prefix's folder. To a read, a missing one is more likely a slip than an empty store.
  enum class Use { read, write };
  // Where a path with no scheme is, while neither DBFS nor this machine has it.
  enum class NewPaths { in_dbfs, local };

  // For whoever may not reach everything.
  struct Guard {
    std::function<void(const Address&, Use)> check;  // Throws.
    bool reaches_local_files;
  };

  Locations(LocationSettings settings, const Project& project, Guard guard = {nullptr, true});
  Locations(const Locations&) = delete;
  Locations& operator=(const Locations&) = delete;

  // Never leads to a local path.
  Location locate(std::string_view written, Use use = Use::read) const;
  // Takes only /Volumes/catalog/schema/volume and what follows.
  Location locate_in_volume(std::string_view written, Use use = Use::read) const;
  // For code that has the user's rights anyway. The links that lead to a local path are followed, as /tmp may be one.
  Location locate_anywhere(std::string_view written, Use use, NewPaths new_paths) const;
  // For a mount's source or a volume's. A real store needs none.
  void make_folder(const Address& address) const;
  // Whether that might give a local path.
  static bool may_be_local(std::string_view written);

  // The names in the folder at or below which a longer prefix leads elsewhere.
  std::set<std::string> branches(const Location& place) const;
  // These follow such prefixes, and take each branch for a folder.
  Location below(const Location& place, const fs::path& rest) const;
  std::optional<ConfinedFolder::Entry> find(const Location& place) const;
  std::vector<ConfinedFolder::Entry> list(const Location& place) const;

  // Whether rowcall.yml maps the address, and whether it maps that or anything below it.
  bool maps(const Address& address) const;
  bool maps_part_of(const Address& address) const;
  // With the line to add.
  static Problem unmapped(const Address& address);

  // The folder behind each path in /Volumes and /dbfs, the more particular first.
  std::vector<std::pair<fs::path, fs::path>> file_system() const;

 private:
  struct Route {
    fs::path folder;
    fs::path inside;                       // A mount may begin below its source's prefix.
    std::optional<Address> unmapped;       // A mount's source, in the place of a folder.
    const StoreSettings* store = nullptr;  // Likewise.
  };

  Route route_at(const std::string& prefix, fs::path inside = {}) const;
  ConfinedFolder folder_of(const Route& route, const std::string& shown, Use use) const;
  void add_mount(const std::string& key, const Address& source);
  Location locate(const Address& address, Use use) const;

  LocationSettings settings_;
  Project project_;
  Guard guard_;
  FolderMapping mapping_;
  std::map<std::string, Route> external_volumes_;  // By path.
  std::map<std::string, Route> routes_;            // By key: the mapped prefixes, and the mounts on top of them.
};

}  // namespace rowcall
