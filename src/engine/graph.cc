#include "engine/graph.h"

#include <algorithm>

#include <fmt/format.h>

namespace rowcall::engine {
namespace {

std::vector<std::size_t> reachable(const std::vector<std::vector<std::size_t>>& edges,
                                   std::vector<std::size_t> pending) {
  std::vector<bool> seen(edges.size());
  std::vector<std::size_t> found;
  while (!pending.empty()) {
    const std::size_t task = pending.back();
    pending.pop_back();
    for (const std::size_t next : edges[task]) {
      if (seen[next]) continue;
      seen[next] = true;
      found.push_back(next);
      pending.push_back(next);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

Graph::Graph(const model::Job& job) : parents_(job.tasks.size()), children_(job.tasks.size()) {
  for (std::size_t task = 0; task < job.tasks.size(); ++task) {
    for (const model::Dependency& dependency : job.tasks[task].depends_on) {
      const std::size_t parent = positions_.at(dependency.task_key);
      parents_[task].push_back(parent);
      children_[parent].push_back(task);
    }
    positions_[job.tasks[task].key] = task;
    positions_.emplace(job.tasks[task].body().key, task);
  }
}

std::optional<std::size_t> Graph::find(std::string_view key) const {
  const auto found = positions_.find(key);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Graph::at(std::string_view key) const {
  if (const auto task = find(key)) return *task;
  std::vector<std::string> keys;
  keys.reserve(positions_.size());
  for (const auto& [known, position] : positions_) keys.push_back(known);
  throw unknown_task(key, keys);
}

std::vector<std::size_t> Graph::descendants(const std::vector<std::size_t>& tasks) const {
  return reachable(children_, tasks);
}

std::vector<bool> Graph::select(const std::vector<std::string>& only) const {
  std::vector<bool> selected(parents_.size(), only.empty());
  for (std::string_view key : only) {
    const bool with_ancestors = key.starts_with('+');
    key.remove_prefix(with_ancestors ? 1 : 0);
    const bool with_descendants = key.ends_with('+');
    key.remove_suffix(with_descendants ? 1 : 0);
    const std::size_t task = at(key);
    selected[task] = true;
    if (with_ancestors) {
      for (const std::size_t other : reachable(parents_, {task})) selected[other] = true;
    }
    if (with_descendants) {
      for (const std::size_t other : descendants({task})) selected[other] = true;
    }
  }
  return selected;
}

UsageError unknown_task(std::string_view key, const std::vector<std::string>& keys) {
  const auto likely = closest(key, keys);
  return {"UNKNOWN_TASK",
          fmt::format("the job has no task '{}'", key),
          {},
          likely ? fmt::format("did you mean '{}'?", *likely) : "its tasks are " + join(keys, ", ")};
}

}  // namespace rowcall::engine
