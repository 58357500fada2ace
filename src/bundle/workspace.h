#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace rowcall::bundle {

struct WorkspaceObject {
  std::string path;         // /Workspace/...; a notebook's has no extension.
  std::string object_type;  // NOTEBOOK, FILE or DIRECTORY.
  std::string language;     // PYTHON or SQL for a notebook.
  std::int64_t size = 0;
};

// Notebooks and files under /Workspace, kept as plain files in a folder that no path can leave.
// /Users/me is /Workspace/Users/me. A bad or missing path throws UsageError.
class Workspace {
 public:
  explicit Workspace(fs::path folder) : folder_(std::move(folder)) {}

  // Replaces what is there. A notebook, or source code sent to a path with no extension, becomes a notebook.
  WorkspaceObject import_file(const fs::path& file, std::string_view path) const;
  std::vector<WorkspaceObject> list(std::string_view path) const;

 private:
  fs::path folder_;
};

// The file at `path`, or the notebook there whose extension the path leaves out.
std::optional<fs::path> find_notebook(const fs::path& path);

}  // namespace rowcall::bundle
