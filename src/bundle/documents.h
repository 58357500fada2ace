#pragma once

#include <deque>

#include "base/files.h"
#include "model/document.h"
#include "model/report.h"

namespace rowcall::bundle {

// Reads settings files, and keeps their text for as long as nodes point into it.
class Documents {
 public:
  explicit Documents(model::Report& report) : report_(report) {}

  // JSON if the name says so, and otherwise YAML. Throws Error if the file cannot be read or parsed.
  model::Node read(const fs::path& file);
  // For settings that no file holds. Relative paths in them start beside `name`.
  model::Node read_json(const fs::path& name, std::string text);
  std::vector<fs::path> files() const;
  // Empty unless the place is in one of these files.
  std::string_view line(const Place& place) const;

 private:
  model::Report& report_;
  std::deque<model::Source> sources_;
  std::deque<model::Source> made_;
  model::ExpansionBudget aliases_{"YAML aliases"};
};

// Whether the name ends in .yml, .yaml or .json.
bool is_settings_file(const fs::path& file);

// Where a relative path in `node` starts: at the file that holds it, if one does.
fs::path folder_of(const model::Node& node, const fs::path& otherwise);

}  // namespace rowcall::bundle
