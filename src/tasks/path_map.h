#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tasks/context.h"
#include "tasks/facilities.h"

namespace rowcall::tasks {

// Where an attempt's /Volumes, /dbfs and /Workspace paths lead. src/preload applies the same map in Python.
class PathMap {
 public:
  PathMap(const Facilities& facilities, const Attempt& attempt, Outcome& outcome);
  PathMap(const Facilities& facilities, Context& context) : PathMap(facilities, context.attempt, context.outcome) {}

  // The path may begin with dbfs: or file:. Any that is not mapped stays as it is.
  fs::path local(std::string_view path) const;
  // A notebook's path, with or without /Workspace, or relative to the file `from`. Nothing if there is no such file.
  std::optional<fs::path> find_notebook(const fs::path& from, const std::string& path, const KeptCode& kept) const;
  // What Databricks would call the notebook in this file.
  std::string reported_path(const fs::path& file) const;

  // As src/preload reads it.
  std::string text() const;
  // Adds the variables with which a process and its children follow the map.
  void apply_to(TextMap& environment) const;

 private:
  void add(const fs::path& path, const fs::path& folder);

  std::vector<std::pair<std::string, std::string>> folders_;  // By path, the more particular first.
};

// Has a process load src/preload. It changes nothing until the process is given a map.
void add_preload(TextMap& environment);

}  // namespace rowcall::tasks
