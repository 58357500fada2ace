#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace rowcall::bundle {

// Patterns as .gitignore has them, which sync.include and sync.exclude use too. The last one that matches decides.
class FilePatterns {
 public:
  // The pattern holds for what is below the folder.
  void add(const fs::path& folder, std::string_view line);
  void add_ignore_file_of(const fs::path& folder);

  bool empty() const { return patterns_.empty(); }
  // Nothing if no pattern speaks of the path itself, and false if a negated one does.
  std::optional<bool> match(const fs::path& path, bool is_folder) const;

 private:
  struct Pattern {
    fs::path folder;
    std::vector<std::string> names;
    bool is_negated = false;
    bool only_folders = false;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace rowcall::bundle
