#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/optimisations.h"

namespace rowcall::warehouse {

// The lists of optimisations to turn off. Every recorded answer must hold with each.
inline std::vector<std::string> modes() {
  return {"",
          "duckdb_optimiser",
          "constant_folding",
          "native_functions",
          "constant_queries",
          "group_commit",
          "snapshot_reuse",
          "all"};
}

// For a test's name.
inline std::string mode_suffix(const std::string& disabled) { return disabled.empty() ? "" : "_without_" + disabled; }

// Lasts as long as it lives. A warehouse that is open already keeps DuckDB's optimiser as it was.
class Mode {
 public:
  explicit Mode(std::string_view disabled) { disable_optimisations(disabled); }
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  ~Mode() { disable_optimisations(""); }  // NOLINT(bugprone-exception-escape): the empty list is valid.
};

}  // namespace rowcall::warehouse
