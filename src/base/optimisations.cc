#include "base/optimisations.h"

#include <algorithm>
#include <atomic>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/text.h"

namespace rowcall {
namespace {

struct Switch {
  std::atomic<bool> is_off;
  std::atomic<std::uint64_t> taken;
};

// Python reads the variable for these itself, in rowcall_worker/spark/optimisations.py.
constexpr std::array<std::string_view, 4> translator_names{"union_runs", "plain_columns", "bare_queries", "outlines"};

std::array<Switch, optimisation_names.size()> switches;

Switch& switch_of(Optimisation optimisation) { return switches.at(static_cast<std::size_t>(optimisation)); }

}  // namespace

void disable_optimisations(std::string_view names) {
  const std::vector<std::string> listed = split(names, ',');
  for (const std::string& name : listed) {
    if (name.empty() || name == "all" || std::ranges::count(optimisation_names, name) > 0) continue;
    if (std::ranges::count(translator_names, name) > 0) continue;
    throw UsageError("INVALID_PARAMETER_VALUE", fmt::format("ROWCALL_DISABLE names no optimisation '{}'", name), {},
                     fmt::format("it takes all, or any of {},{}", fmt::join(optimisation_names, ","),
                                 fmt::join(translator_names, ",")));
  }
  for (std::size_t i = 0; i < switches.size(); ++i)
    switches[i].is_off = std::ranges::count(listed, optimisation_names[i]) + std::ranges::count(listed, "all") > 0;
}

bool is_enabled(Optimisation optimisation) { return !switch_of(optimisation).is_off; }

bool takes(Optimisation optimisation) {
  if (!is_enabled(optimisation)) return false;
  switch_of(optimisation).taken.fetch_add(1, std::memory_order_relaxed);
  return true;
}

std::uint64_t times_taken(Optimisation optimisation) { return switch_of(optimisation).taken; }

}  // namespace rowcall
