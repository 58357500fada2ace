#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/files.h"

namespace rowcall {

// Whose rowcall.yml applies, besides the home's.
struct Project {
  fs::path folder;  // It may be empty, or relative to the home.
  std::string target;
};

// The user's folders that stand for storage.
struct FolderMapping {
  using Folders = std::map<std::string, fs::path>;

  Folders volumes;   // By catalog.schema.volume, in lower case.
  Folders prefixes;  // By Address::key.
};

// Where a home's files are. See base/locations.h.
struct LocationSettings {
  fs::path volumes_folder;
  fs::path dbfs_folder;
  fs::path mounts_file;
  // Called by each statement that uses files. May throw Error.
  std::function<FolderMapping(const Project&)> mapping;

  // With nothing mapped.
  static LocationSettings in(const fs::path& home) { return {home / "volumes", home / "dbfs", home / "mounts.json"}; }
};

}  // namespace rowcall
