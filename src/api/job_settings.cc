#include "api/job_settings.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/document_builder.h"

namespace rowcall::api {
namespace {

using model::Node;

std::string field_at(const Node& root, const Place& place) {
  const auto begins_by_then = [&](const Node& child) {
    const Place start = child.name_spot().place();
    return std::tie(start.line, start.column) <= std::tie(place.line, place.column);
  };
  std::string field;
  for (const Node* node = &root;;) {
    const auto count = std::ranges::partition_point(node->children, begins_by_then) - node->children.begin();
    if (count == 0) return field;
    const Node& child = node->children[count - 1];
    field += node->is_list() ? fmt::format("[{}]", count - 1) : (field.empty() ? "" : ".") + child.key;
    node = &child;
  }
}

std::string with_fields(std::string text, const Node& root) {
  static const RE2 place(fmt::format(R"(\b({}:(\d+):(\d+)))", bundle::settings_source));
  absl::string_view found;
  for (Place at; RE2::PartialMatch(text, place, &found, &at.line, &at.column);)
    text.replace(found.data() - text.data(), found.size(), join(split(field_at(root, at), ':'), " "));
  return text;
}

// The name by which a list's entries merge; null for a setting that is replaced whole.
const char* merge_key(std::string_view setting) {
  return setting == "tasks" ? "task_key" : setting == "job_clusters" ? "job_cluster_key" : nullptr;
}

void merge_by(const char* key, Node& list, const Node& given) {
  std::map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < list.children.size(); ++at) positions.emplace(list.children[at][key].text, at);
  for (const Node& entry : given.children) {
    // A key that is given twice is added twice, for the validator to report.
    const auto position = positions.extract(entry[key].text);
    (position ? list.children[position.mapped()] : list.children.emplace_back()) = entry;
  }
}

void make_texts(Json& json) {
  if (json.is_number() || json.is_boolean()) json = json.dump();
  if (!json.is_structured()) return;
  for (Json& inner : json) make_texts(inner);
}

std::set<std::string> set_of(std::string_view words) {
  const std::vector<std::string> all = split(words, ' ');
  return {all.begin(), all.end()};
}

}  // namespace

void give_api_types(Json& settings) {
  static const auto texts = set_of(
      "name description condition_task parameters base_parameters job_parameters named_parameters tags custom_tags "
      "notebook_params python_named_params sql_params environment_variables spark_conf spark_env_vars warehouse_id "
      "client environment_version");
  static const auto integers = set_of(
      "timeout_seconds max_concurrent_runs max_retries min_retry_interval_millis concurrency job_id interval value "
      "min_time_between_triggers_seconds wait_after_last_change_seconds num_workers min_workers max_workers "
      "autotermination_minutes first_on_demand spot_bid_price_percent spot_bid_max_price ebs_volume_count "
      "ebs_volume_size ebs_volume_iops ebs_volume_throughput boot_disk_size local_ssd_count");
  if (!settings.is_structured()) return;
  for (const auto& [name, value] : settings.items()) {
    if (texts.contains(name)) {
      make_texts(value);
    } else if (value.is_string() && integers.contains(name)) {
      if (const auto number = parse_integer(value.get<std::string>())) value = *number;
    } else {
      give_api_types(value);
    }
  }
}

std::vector<Problem> name_fields(std::vector<Problem> problems, const std::string& settings) {
  const model::Source source("", settings);
  model::Report unused;
  const Node root = model::read_json(source, unused);
  for (Problem& problem : problems) {
    problem.message = with_fields(problem.message, root);
    problem.hint = with_fields(problem.hint, root);
    if (problem.place.file != bundle::settings_source) continue;
    problem.place = {field_at(root, problem.place)};
    problem.excerpt.clear();
  }
  return problems;
}

std::string updated_settings(const std::string& settings, const Input& changes,
                             const std::vector<std::string>& removals) {
  const model::Source source("", settings);
  model::Report unused;
  Node root = model::read_json(source, unused);
  for (const std::string& removal : removals) {
    const std::size_t slash = removal.find('/');
    const std::string name = removal.substr(0, slash);
    if (slash == std::string::npos) {
      root.take(name);
    } else if (const char* key = merge_key(name)) {
      std::erase_if(root.member(name).children,
                    [&](const Node& entry) { return entry[key].text == removal.substr(slash + 1); });
    } else {
      throw invalid(
          fmt::format("'fields_to_remove' takes a top-level name, tasks/KEY or job_clusters/KEY, not '{}'", removal));
    }
  }
  if (changes) changes.object();
  for (const Node& change : changes.node().children) {
    Node& setting = root.member(change.key);
    if (merge_key(change.key) != nullptr && setting.is_list() && change.is_list()) {
      merge_by(merge_key(change.key), setting, change);
    } else if (!change.is_null()) {
      setting.set_value(change);
    }
  }
  return to_json(root);
}

Json shown_settings(const std::string& settings, bool with_tasks) {
  Json json = parse_json(settings);
  json.erase("access_control_list");  // It gave only the first permissions.
  give_api_types(json);
  json.emplace("name", "Untitled");
  json.emplace("max_concurrent_runs", 1);
  json.emplace("timeout_seconds", 0);
  json.emplace("format", "MULTI_TASK");
  for (const char* name : {"email_notifications", "webhook_notifications"}) json.emplace(name, Json::object());
  if (!with_tasks) {
    for (const char* name : {"tasks", "job_clusters", "environments"}) json.erase(name);
  } else if (json.contains("tasks")) {
    for (Json& task : json["tasks"]) {
      task.emplace("run_if", "ALL_SUCCESS");
      task.emplace("timeout_seconds", 0);
    }
  }
  return json;
}

}  // namespace rowcall::api
