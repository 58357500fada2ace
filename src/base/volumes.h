#pragma once

#include <map>
#include <string>

#include "base/confined_folder.h"

namespace rowcall {

// Where the files under /Volumes are: in one folder's subfolders, but for the volumes that are mapped elsewhere.
class Volumes {
 public:
  // By "catalog.schema.volume", in lower case.
  using Mapping = std::map<std::string, fs::path>;
  struct Location {
    ConfinedFolder folder;
    fs::path path;

    std::string shown() const { return folder.shown(path); }
  };

  explicit Volumes(fs::path root, Mapping mapped = {}) : root_(std::move(root)), mapped_(std::move(mapped)) {}

  // Takes /Volumes/catalog/schema/volume and what follows. Throws UsageError.
  Location locate(std::string_view written) const;

 private:
  fs::path root_;
  Mapping mapped_;
};

}  // namespace rowcall
