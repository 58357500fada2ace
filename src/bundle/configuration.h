#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/documents.h"

namespace rowcall::bundle {

// A bundle's files merged into one document, with ${...} still unresolved.
struct Configuration {
  fs::path file;  // databricks.yml, or a lone file of resources.
  model::Node root;
  std::set<std::string> job_keys;           // Of every target.
  bool is_whole = true;                     // False if some file could not be read, which has been reported.
  std::set<std::string> jobs_with_presets;  // Python has changed these, after the presets.
  std::string target;
  std::string user;
  model::Node target_variables;  // Each is a map with `default` or `lookup`.

  fs::path folder() const { return file.parent_path(); }
};

// databricks.yml and its other names, as far as they are in `folder`. More than one is a mistake.
std::vector<fs::path> root_files(const fs::path& folder);
std::optional<fs::path> bundle_at_or_above(const fs::path& folder);

// Merges the files that `root`, the content of `file`, includes.
Configuration read_configuration(const fs::path& file, model::Node root, Documents& documents, model::Report& report);

// Merges the named target, or for no name the default one. Throws Error if there is no such target.
void apply_target(Configuration& configuration, const std::string& name, model::Report& report);

}  // namespace rowcall::bundle
