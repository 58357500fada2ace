#pragma once

#include <optional>
#include <string>

#include "model/document.h"
#include "model/report.h"

namespace rowcall::bundle {

// What a bundle fills in for each of its jobs: the defaults, and what the target's `mode` and `presets` ask for.
class Presets {
 public:
  // `root` is the configuration, with those settings resolved.
  Presets(model::Node& root, model::Report& report);

  void apply(model::Node& job) const;

 private:
  std::string name_prefix_;
  model::Node tags_;
  std::optional<std::int64_t> max_concurrent_runs_;
  bool pauses_triggers_ = false;
};

}  // namespace rowcall::bundle
