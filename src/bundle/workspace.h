#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/confined_folder.h"
#include "base/files.h"

namespace rowcall::bundle {

struct WorkspaceObject {
  std::string path;         // /Workspace/...; a notebook's lacks the extension under which it is kept.
  std::string object_type;  // NOTEBOOK, FILE or DIRECTORY.
  std::string language;     // PYTHON, SQL, SCALA or R for a notebook.
  std::int64_t size = 0;
  Millis modified_time = 0;
  fs::path file;  // Inside the workspace's folder.
};

// Notebooks and files under /Workspace, kept as plain files in a folder that no path can leave.
// /Users/me is /Workspace/Users/me. A bad, missing or taken path throws UsageError.
class Workspace {
 public:
  explicit Workspace(fs::path folder) : folder_(std::move(folder), "/Workspace") {}

  // Replaces what is there. A notebook, or source code sent to a path with no extension, becomes a notebook.
  WorkspaceObject import_file(const fs::path& file, std::string_view path) const;
  // `extension` is that of the notebook's format. Source code gets its header if it has none.
  WorkspaceObject put_notebook(std::string_view path, std::string bytes, const std::string& extension,
                               bool overwrite) const;
  WorkspaceObject put_file(std::string_view path, std::string_view bytes, bool overwrite) const;
  // A notebook, which loses its extension, if the extension and the header say so. Else a file.
  WorkspaceObject put(std::string_view path, std::string bytes, bool overwrite) const;
  void make_folders(std::string_view path) const;
  // It replaces nothing. Gives the object at its new path.
  WorkspaceObject move(std::string_view path, std::string_view to) const;
  void remove(std::string_view path, bool recursive) const;

  WorkspaceObject get(std::string_view path) const;
  // What is not a folder lists itself.
  std::vector<WorkspaceObject> list(std::string_view path) const;
  std::string read(const WorkspaceObject& object) const;

 private:
  WorkspaceObject object_at(const fs::path& file, const ConfinedFolder::Entry& entry) const;
  std::vector<WorkspaceObject> objects_named(const fs::path& path) const;
  void refuse_unless_folders(const fs::path& path) const;
  WorkspaceObject store(std::string_view path, std::string_view extension, std::string_view bytes,
                        bool overwrite) const;

  ConfinedFolder folder_;
};

}  // namespace rowcall::bundle
