#include "bundle/presets.h"

#include <fmt/format.h>

#include "bundle/facts.h"
#include "model/fields.h"

namespace rowcall::bundle {

using model::Node;

Presets::Presets(Node& root, model::Report& report) {
  static constexpr std::string_view modes[] = {"development", "production"};
  static constexpr std::string_view statuses[] = {"PAUSED", "UNPAUSED"};
  model::Fields fields(report);
  if (fields.choice(root.member("bundle").find("mode"), modes) == 0) {
    name_prefix_ = fmt::format("[dev {}] ", user_short_name());
    tags_.member("dev").set_value(Node::of_text(user_short_name()));
    max_concurrent_runs_ = 4;
    pauses_triggers_ = true;
  }
  Node* presets = root.find("presets");
  if (presets == nullptr || !presets->is_map()) return;
  fields.check_names(*presets, {"name_prefix", "tags", "jobs_max_concurrent_runs", "trigger_pause_status"},
                     {"pipelines_development", "source_linked_deployment", "artifacts_dynamic_version"});
  // To the Databricks CLI, an empty prefix and a limit of 0 are not set.
  if (const Node* prefix = fields.text(presets->find("name_prefix")); prefix != nullptr && !prefix->text.empty()) {
    name_prefix_ = prefix->text;
  }
  if (const auto limit = fields.integer(presets->find("jobs_max_concurrent_runs"), 0, 1000); limit > 0) {
    max_concurrent_runs_ = limit;
  }
  if (const auto status = fields.choice(presets->find("trigger_pause_status"), statuses)) {
    pauses_triggers_ = *status == 0;
  }
  // Each job gets a copy of them.
  constexpr std::size_t tags_max = 100;
  const std::span<Node> tags = fields.members(presets->find("tags"));
  if (tags.size() > tags_max) {
    throw Error(problem_at((*presets)["tags"].name_spot(), "LIMIT_EXCEEDED",
                           fmt::format("the presets have more tags than the limit of {}", tags_max)));
  }
  for (const Node& tag : tags) tags_.member(tag.key).set_value(tag);
}

void Presets::apply(Node& job) const {
  if (!job.is_map()) return;
  const auto set_default = [](Node& map, std::string_view name, Node value) {
    if ((map.is_map() || map.is_null()) && map.find(name) == nullptr) map.member(name).set_value(std::move(value));
  };
  set_default(job, "name", Node::of_text("Untitled", job.spot));
  if (Node& name = job.member("name"); name.is_scalar() && !name_prefix_.empty()) {
    name.set_value(Node::of_text(name_prefix_ + name.text, name.spot));
  }
  for (const Node& tag : tags_.children) set_default(job.member("tags"), tag.key, tag);
  if (max_concurrent_runs_) set_default(job, "max_concurrent_runs", Node::of_integer(*max_concurrent_runs_, job.spot));
  if (Node* parameters = job.find("parameters"); parameters != nullptr && parameters->is_list()) {
    for (Node& parameter : parameters->children) set_default(parameter, "default", Node::of_text("", parameter.spot));
  }
  for (const char* kind : {"schedule", "trigger", "continuous"}) {
    if (Node* trigger = job.find(kind)) {
      set_default(*trigger, "pause_status", Node::of_text(pauses_triggers_ ? "PAUSED" : "UNPAUSED"));
    }
  }
}

}  // namespace rowcall::bundle
