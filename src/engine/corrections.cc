#include "engine/corrections.h"

#include <algorithm>
#include <ranges>

#include "engine/rows.h"

namespace rowcall::engine {

Corrections::Rows::Rows(const std::vector<std::string>& rows) : texts(rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto& column : columns_of(rows[row])) holders_[std::move(column)].push_back(row);
  }
}

std::optional<std::string> Corrections::Rows::nearest(const std::string& row) const {
  constexpr std::size_t holders_max = 100;  // A value that so many have tells no row from another.
  std::map<std::size_t, int> shared;
  for (const auto& column : columns_of(row)) {
    const auto found = holders_.find(column);
    if (found == holders_.end() || found->second.size() > holders_max) continue;
    for (const std::size_t holder : found->second) ++shared[holder];
  }
  const auto count = [](const auto& each) { return each.second; };
  const auto best = std::ranges::max_element(shared, {}, count);
  if (best == shared.end() || std::ranges::count(shared, best->second, count) > 1) return std::nullopt;
  return texts[best->first];
}

std::optional<std::string> Corrections::of(const std::string& row) const {
  if (gone_.texts.size() == 1 && added_.texts.size() == 1) return added_.texts.front();
  const std::optional<std::string> candidate = added_.nearest(row);
  return candidate && gone_.nearest(*candidate) == row ? candidate : std::nullopt;
}

}  // namespace rowcall::engine
