#pragma once

#include <string>

#include "bundle/load.h"

namespace rowcall::bundle {

// A job that has no file: its settings came through the API.
struct SavedSettings {
  model::JobId id = 0;
  std::string key;  // Under which rowcall.yml knows it; empty for its name.
  std::string json;
  fs::path folder;  // Of that rowcall.yml. A relative path starts here too.
  // Notebooks and queries that are missing only fail their tasks, as they may be uploaded after the job is saved.
  bool tolerates_missing = true;
};

// Problems in the settings themselves have this in place of a file, with a line and column in `json`.
inline constexpr std::string_view settings_source = "settings";

// Of the request, only `parameters` and `strict` count.
Loaded load_settings(const SavedSettings& saved, const Request& request, HomeObjects& home);

}  // namespace rowcall::bundle
