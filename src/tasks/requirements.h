#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

namespace rowcall::tasks {

// What pip is to install, with globs expanded.
struct Requirements {
  // Local files and folders go on pip's command line, where no character of a path has a special meaning.
  std::vector<std::string> arguments;
  std::vector<std::string> local_packages;  // Those of the arguments that are wheels, archives or project folders.
  std::string file_text;                    // Every other line, as a requirements file.
  // Changes with the lines and with the content of every local file that they lead to, but not with their paths.
  std::string digest;
};

using FileFilter = std::function<bool(const fs::path&)>;

// Files that a filter refuses count as absent. `folder` is where pip will run. Throws Error for a path that matches
// nothing.
Requirements resolve_requirements(const std::vector<std::string>& lines, const fs::path& folder, std::string_view salt,
                                  const FileFilter& is_visible = {});

// The same for what follows `pip install` on a command line.
Requirements resolve_pip_arguments(const std::vector<std::string>& arguments, const fs::path& folder,
                                   std::string_view salt, const FileFilter& is_visible = {});

}  // namespace rowcall::tasks
