#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Work that only saves time has a switch, so that tests can hold it to the answers that the plain way gives.
namespace rowcall {

enum class Optimisation {
  duckdb_optimiser,
  constant_folding,
  native_functions,
  constant_queries,
  plan_cache,
  group_commit,
  small_merges,
  snapshot_reuse,
  filter_pushdown,
  empty_caches,
  gathered_commits,
  spare_workers,
  light_parents,
};

// In the same order.
inline constexpr auto optimisation_names =
    std::to_array<std::string_view>({"duckdb_optimiser", "constant_folding", "native_functions", "constant_queries",
                                     "plan_cache", "group_commit", "small_merges", "snapshot_reuse", "filter_pushdown",
                                     "empty_caches", "gathered_commits", "spare_workers", "light_parents"});

// Turns off those in the comma-separated list, or "all", and turns on the rest, for the whole process. The command
// passes it ROWCALL_DISABLE. Throws UsageError for an unknown name.
void disable_optimisations(std::string_view names);

bool is_enabled(Optimisation optimisation);
// The same, for where nothing else stands in its way. It then counts as taken.
bool takes(Optimisation optimisation);
// Since the process began. A test of the command finds it in /metrics.
std::uint64_t times_taken(Optimisation optimisation);

}  // namespace rowcall
