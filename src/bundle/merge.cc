#include "bundle/merge.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

namespace rowcall::bundle {
namespace {

using model::Node;

// Folds each child into the first one of the same name. `name_of` gives null for a child that stands alone.
// All that go into one child do so in one step, which keeps the work linear however many files there are.
template <class NameOf>
void fold_children(Node& parent, NameOf name_of, model::Report& report) {
  std::unordered_map<std::string, std::size_t> first;
  std::map<std::size_t, std::vector<Node>> later;
  std::vector<Node> kept;
  kept.reserve(parent.children.size());
  for (Node& child : parent.children) {
    const std::string* name = name_of(child);
    const std::size_t index = name != nullptr ? first.try_emplace(*name, kept.size()).first->second : kept.size();
    (index == kept.size() ? kept : later[index]).push_back(std::move(child));
  }
  for (auto& [index, nodes] : later) merge(kept[index], std::move(nodes), report);
  parent.children = std::move(kept);
}

}  // namespace

void merge(Node& base, std::vector<Node> later, model::Report& report) {
  for (Node& node : later) {
    if (node.is_null()) continue;
    const bool both_scalars = base.children.empty() && !base.is_map() && !base.is_list() && node.is_scalar();
    if (base.is_null() || both_scalars || base.gap || node.gap) {
      if (node.key_spot.source != nullptr) base.key_spot = node.key_spot;
      base.set_value(std::move(node));
    } else if (base.kind == node.kind) {
      base.anchored = base.anchored || node.anchored;
      std::ranges::move(node.children, std::back_inserter(base.children));
    } else {
      const bool has_variable = base.text.starts_with("${") || node.text.starts_with("${");
      report.error(node.name_spot(), "MERGE_CONFLICT",
                   fmt::format("'{}' is {} here, which cannot be merged with {} at {}", base.key, describe_kind(node),
                               describe_kind(base), to_string(base.name_spot().place())),
                   has_variable
                       ? "targets are merged before variables have values, so nothing can be merged into what a "
                         "variable holds. Give the variable a whole new value in the target"
                       : "give both the same shape");
    }
  }
  if (base.is_map()) fold_children(base, [](const Node& member) { return &member.key; }, report);
}

void merge(Node& base, Node later, model::Report& report) {
  std::vector<Node> one;
  one.push_back(std::move(later));
  merge(base, std::move(one), report);
}

void merge_by_key(Node& list, std::string_view key, model::Report& report) {
  if (!list.is_list()) return;
  fold_children(list, [&](const Node& entry) { return entry[key].is_scalar() ? &entry[key].text : nullptr; }, report);
}

void merge_job_lists(Node& job, model::Report& report) {
  for (const auto& [name, key] : {std::pair{"tasks", "task_key"},
                                  {"job_clusters", "job_cluster_key"},
                                  {"environments", "environment_key"},
                                  {"parameters", "name"}}) {
    if (Node* list = job.find(name)) merge_by_key(*list, key, report);
  }
  if (Node* tasks = job.find("tasks")) {
    std::ranges::stable_sort(tasks->children, {},
                             [](const Node& task) { return std::string_view(task["task_key"].text); });
  }
}

}  // namespace rowcall::bundle
