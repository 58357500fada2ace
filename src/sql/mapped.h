#pragma once

#include <functional>
#include <vector>

namespace rowcall::sql {

// What `change` gives for each item, called in their order.
template <typename Items, typename Change>
auto mapped(const Items& items, Change change) {
  std::vector<std::decay_t<decltype(std::invoke(change, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(change, item));
  return results;
}

}  // namespace rowcall::sql
