#include "bundle/loop_policies.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "bundle/database_settings.h"
#include "bundle/destinations.h"
#include "bundle/folder_mapping.h"
#include "bundle/home_settings.h"
#include "bundle/mail_settings.h"
#include "bundle/paths.h"
#include "bundle/rowcall_file.h"
#include "bundle/sign_in_settings.h"
#include "bundle/warehouse_settings.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Fields;
using model::Node;

struct Range {
  double least;
  double most;
  bool is_whole;
  const char* description;
};

constexpr Range count_from_0{0, 1e9, true, "a whole number from 0 to 1,000,000,000"};
constexpr Range count_from_1{1, 1e9, true, "a whole number from 1 to 1,000,000,000"};
constexpr Range share{0, 1, false, "a share from 0 to 1, such as 0.05"};
constexpr Range share_above_0{std::numeric_limits<double>::denorm_min(), 1, false,
                              "a share above 0 and up to 1, such as 0.05"};
constexpr Range rate{0.001, 1e6, false, "a number from 0.001 to 1,000,000"};

// Unlike a job's settings these are never converted from text, so that an editor's schema check agrees with ours.
template <class Target>
void read_number(const Node& node, const Range& range, Target& target, model::Report& report) {
  if (node.is_null()) return;
  const std::string_view digits = std::string_view(node.text).substr(node.text.starts_with('+') ? 1 : 0);
  double number = -1;
  if (node.kind == Node::Kind::number) std::from_chars(digits.begin(), digits.end(), number);
  if (number < range.least || number > range.most || (range.is_whole && number != std::floor(number))) {
    return report.error(node.spot, "INVALID_VALUE", fmt::format("'{}' must be {}", node.key, range.description));
  }
  target = number;
}

std::vector<std::string> read_key(const Node& key, model::Report& report) {
  if (key.is_null()) return {};
  std::vector<std::string> columns;
  bool is_valid = true;
  for (const Node& column : key.is_list() ? std::span(key.children) : std::span(&key, 1)) {
    is_valid = is_valid && column.kind == Node::Kind::text && !column.text.empty();
    columns.push_back(column.text);
  }
  if (!is_valid || columns.empty() || std::set(columns.begin(), columns.end()).size() < columns.size()) {
    report.error(key.spot, "INVALID_VALUE", "'key' must be a column's name, or a list of different ones");
  }
  return columns;
}

// The members of a map that may also be left empty. A slip in a failure limit must not pass as a warning.
Node& checked_map(Node& node, Fields::Names names, Fields& fields) {
  if (!node.is_null() && fields.map(&node) != nullptr) fields.check_names(node, names, {}, Severity::error);
  return node;
}

model::LoopPolicy read_policy(Node& settings, Fields& fields) {
  checked_map(settings,
              {"key", "stop_after_failures", "stop_at_failure_rate", "failure_rate_min_iterations", "tolerate_failures",
               "tolerate_failure_rate", "starts_per_second"},
              fields);
  model::Report& report = fields.report();
  model::LoopPolicy policy{.key = read_key(settings["key"], report)};
  read_number(settings["stop_after_failures"], count_from_1, policy.stop_after_failures, report);
  read_number(settings["stop_at_failure_rate"], share_above_0, policy.stop_at_failure_rate, report);
  read_number(settings["failure_rate_min_iterations"], count_from_1, policy.failure_rate_min_iterations, report);
  read_number(settings["tolerate_failures"], count_from_0, policy.tolerate_failures, report);
  read_number(settings["tolerate_failure_rate"], share, policy.tolerate_failure_rate, report);
  read_number(settings["starts_per_second"], rate, policy.starts_per_second, report);
  return policy;
}

bool read_flag(const Node& node, model::Report& report) {
  if (!node.is_null() && node.kind != Node::Kind::boolean)
    report.error(node.spot, "INVALID_VALUE", fmt::format("'{}' must be true or false", node.key));
  return equals_ignoring_case(node.text, "true");
}

std::set<std::string> read_names(const Node& list, model::Report& report) {
  const auto is_text = [](const Node& name) { return name.kind == Node::Kind::text; };
  if (!list.is_null() && (!list.is_list() || !std::ranges::all_of(list.children, is_text)))
    report.error(list.spot, "INVALID_VALUE", fmt::format("'{}' must be a list of names", list.key));
  std::set<std::string> names;
  for (const Node& name : list.children) names.insert(name.text);
  return names;
}

}  // namespace

LoopPolicies::LoopPolicies(const fs::path& folder, Documents& documents, model::Report& report) : report_(report) {
  if (is_file(folder / "rowcall.yaml")) {
    report.add({"INVALID_FILE_NAME",
                "this file is not read",
                {(folder / "rowcall.yaml").string()},
                "rename it to rowcall.yml"});
  }
  const fs::path file = rowcall_file(folder);
  if (!is_file(file)) return;
  report.conceal_urls_in(file);
  Node root;
  try {
    root = documents.read(file);
  } catch (const Error& error) {
    report.add(error.problem());
  }
  // Only for their problems: these are read again where they are used.
  read_destinations(root.find("destinations"), report);
  read_folder_mapping(root, {folder}, report);
  read_database_mapping(root, {folder}, report);
  read_warehouse_settings(root, folder, report);
  Fields fields(report);
  read_warehouse_memory(root, report);
  read_server_url(root, report);
  read_mail_server(root, folder, report);
  read_sign_in_provider(root, report);
  for (Node& job :
       fields.members(checked_map(root,
                                  {"jobs", "destinations", "volumes", "locations", "databases", "warehouses", "targets",
                                   "warehouse_memory_mib", "server_url", "mail", "sign_in"},
                                  fields)
                          .find("jobs"))) {
    JobEntry& entry = jobs_[job.key] = {job.name_spot()};
    read_number(job["memory_limit_mib"], count_from_1, entry.memory_limit_mib, report);
    entry.allows_caught_refusals = read_flag(job["allow_caught_refusals"], report);
    entry.ignored_settings = read_names(job["ignore_settings"], report);
    checked_map(job, {"loops", "memory_limit_mib", "allow_caught_refusals", "ignore_settings"}, fields);
    for (Node& loop : fields.members(job.find("loops"))) {
      entry.loops.push_back({loop.key, loop.name_spot(), read_policy(loop, fields)});
    }
  }
}

void LoopPolicies::check_jobs(const std::set<std::string>& keys) const {
  for (const auto& [key, entry] : jobs_) {
    if (keys.contains(key)) continue;
    report_.error(entry.spot, "UNKNOWN_JOB", fmt::format("the bundle has no job '{}'", key),
                  report_.suggest(key, [&] { return std::vector(keys.begin(), keys.end()); }));
  }
}

void LoopPolicies::apply(model::Job& job) const {
  const auto entry = jobs_.find(job.key);
  if (entry == jobs_.end()) return;
  std::map<std::string, model::ForEachTask*> loops;
  for (model::Task& task : job.tasks) {
    change_body(task, [&wanted = entry->second](model::Task& body) {
      body.memory_limit_mib = wanted.memory_limit_mib;
      body.allows_caught_refusals = wanted.allows_caught_refusals;
      for (auto* entries : {&body.compute.settings, &body.compute.variables, &body.compute.software})
        std::erase_if(*entries, [&](const auto& each) { return wanted.ignored_settings.contains(each.name); });
    });
    if (auto* loop = std::get_if<model::ForEachTask>(&task.action)) loops[task.key] = loop;
    // A loop that cannot run here is still the user's loop.
    if (std::holds_alternative<model::UnsupportedTask>(task.action)) loops[task.key] = nullptr;
  }
  for (const Loop& wanted : entry->second.loops) {
    if (const auto found = loops.find(wanted.task_key); found != loops.end()) {
      if (found->second != nullptr) found->second->policy = wanted.policy;
      continue;
    }
    report_.error(wanted.spot, "UNKNOWN_TASK",
                  fmt::format("job '{}' has no for_each_task '{}'", job.key, wanted.task_key),
                  report_.suggest(wanted.task_key, [&] {
                    std::vector<std::string> keys;
                    keys.reserve(loops.size());
                    for (const auto& [key, loop] : loops) keys.push_back(key);
                    return keys;
                  }));
  }
}

}  // namespace rowcall::bundle
