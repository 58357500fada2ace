#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace rowcall::engine {

// A job's tasks by position, with the edges in both directions.
class Graph {
 public:
  explicit Graph(const model::Job& job);

  // A nested task's key finds its loop.
  std::optional<std::size_t> find(std::string_view key) const;
  // The same, but throws UsageError with a suggestion.
  std::size_t at(std::string_view key) const;

  // In the order of the task's depends_on.
  const std::vector<std::size_t>& parents(std::size_t task) const { return parents_[task]; }
  const std::vector<std::size_t>& children(std::size_t task) const { return children_[task]; }
  // In order, and without the tasks given, unless one descends from another.
  std::vector<std::size_t> descendants(const std::vector<std::size_t>& tasks) const;

  // Which tasks `--only` runs: KEY, +KEY with its ancestors, KEY+ with its descendants. All, for an empty list.
  std::vector<bool> select(const std::vector<std::string>& only) const;

 private:
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::vector<std::vector<std::size_t>> parents_;
  std::vector<std::vector<std::size_t>> children_;
};

// The error for a task key that is not among `keys`.
UsageError unknown_task(std::string_view key, const std::vector<std::string>& keys);

}  // namespace rowcall::engine
