#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/document.h"
#include "model/job.h"

namespace rowcall::bundle {

// What a deployed copy of a bundle must remember of the original. It is a file at the top of the copy, whose paths
// are relative, so that the copy can be moved.
struct Manifest {
  static constexpr std::string_view file_name = ".rowcall-deployment.json";

  fs::path top;
  fs::path checkout;       // Where a path with `source: GIT` starts.
  fs::path files_folder;   // What ${workspace.file_path} stands for,
  fs::path deployed_path;  // and what Databricks would have for it.
  TextMap git;
  std::vector<model::Artifact> artifacts;

  // Of the copy that holds the folder, if one does.
  static std::optional<Manifest> find(const fs::path& folder);
  void save() const;

  // Settings with ${workspace.file_path} in place of the copy's paths, which hold for any later copy, and back.
  std::string without_paths(const std::string& settings_json) const;
  void fill_in_paths(model::Node& settings) const;
};

}  // namespace rowcall::bundle
