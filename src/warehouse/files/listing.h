#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/locations.h"
#include "warehouse/files/options.h"

namespace rowcall::warehouse {

struct DataFile {
  Location location;
  ConfinedFolder::Entry entry;
  std::vector<std::pair<std::string, std::string>> partitions;  // From folders such as day=2026-01-31.
  std::vector<sql::Value> constants;  // For each column that it lacks, if a log says what they are.

  // Throws Error if it is no longer as it was listed.
  Descriptor open() const;
};

// In order of path, without empty files and those whose names begin with a dot or an underscore. Throws Error.
std::vector<DataFile> list_files(const Locations& locations, const sql::FileRequest& request,
                                 const FileOptions& options);
// The files and folders of this machine that hold all which it could list. Throws Error.
std::vector<fs::path> roots_of(const Locations& locations, const sql::FileRequest& request);

}  // namespace rowcall::warehouse
