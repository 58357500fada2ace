#include "bundle/configuration.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/merge.h"
#include "bundle/paths.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Fields;
using model::Node;

// A target may give a variable's value bare, and that value may itself be a map.
void spell_out_override(Node& variable) {
  const auto is_setting = [](const Node& member) {
    return member.key == "default" || member.key == "lookup" || member.key == "type" || member.key == "description";
  };
  const bool is_full =
      variable.is_map() && std::ranges::all_of(variable.children, is_setting) &&
      (variable.find("default") != nullptr || variable.find("lookup") != nullptr || variable["type"].text == "complex");
  if (is_full || variable.is_null()) return;
  Node value = std::move(variable);
  variable = {.spot = value.spot, .key = value.key, .key_spot = value.key_spot};
  variable.member("default").set_value(std::move(value));
}

class FileReader {
 public:
  FileReader(Configuration& configuration, Documents& documents, model::Report& report)
      : configuration_(configuration), documents_(documents), report_(report), fields_(report) {}

  // What can be checked only while the file is still apart from the others.
  void prepare(Node& file) {
    if (file.is_null()) return;
    if (!file.is_map()) {
      configuration_.is_whole = false;
      report_.error(file.spot, "INVALID_VALUE",
                    fmt::format("a bundle's file must be a map of settings, but this is {}", describe_kind(file)));
      file = {};
      return;
    }
    fields_.check_names(file,
                        {"bundle", "include", "variables", "workspace", "resources", "targets", "environments",
                         "artifacts", "presets", "definitions", "sync", "python", "permissions", "run_as"},
                        {"scripts", "experimental"});
    if (Node older = file.take("environments"); !older.is_null()) {
      merge(file.member("targets"), std::move(older), report_);
    }
    note_resources(file, true);
    for (Node& target : fields_.members(file.find("targets"))) {
      if (target.is_null() || fields_.map(&target) == nullptr) continue;
      note_resources(target, false);
      for (Node& variable : fields_.members(target.find("variables"))) spell_out_override(variable);
    }
  }

  std::vector<Node> read_included(Node patterns) {
    std::vector<Node> files;
    for (Node& pattern : fields_.elements(patterns.is_null() ? nullptr : &patterns)) {
      for (const fs::path& file : matches(pattern)) {
        if (file == configuration_.file || !included_.insert(file).second) continue;
        try {
          files.push_back(documents_.read(file));
        } catch (const Error& error) {
          configuration_.is_whole = false;
          report_.add(error.problem());
          if (error.problem().code == "LIMIT_EXCEEDED") return files;
          continue;
        }
        prepare(files.back());
        if (const Node inner = files.back().take("include"); !inner.is_null()) {
          report_.warn(inner.name_spot(), "NO_EFFECT", "'include' has no effect in an included file",
                       fmt::format("move it to {}", configuration_.file.filename().string()));
        }
      }
    }
    return files;
  }

 private:
  std::vector<fs::path> matches(Node& pattern) {
    if (fields_.text(&pattern) == nullptr) return {};
    if (pattern.text.starts_with('/')) {
      report_.error(pattern.spot, "INVALID_INCLUDE", "an include must be relative to the bundle's folder");
      return {};
    }
    std::vector<fs::path> found = glob(configuration_.folder(), pattern.text);
    if (found.empty() && !has_wildcards(pattern.text)) {
      report_.error(pattern.spot, "FILE_NOT_FOUND", fmt::format("the include '{}' matches no file", pattern.text));
    }
    std::erase_if(found, [&](const fs::path& file) {
      if (is_settings_file(file) && is_file(file)) return false;
      report_.error(pattern.spot, "INVALID_INCLUDE",
                    fmt::format("the include '{}' matches {}, which is no .yml, .yaml or .json file", pattern.text,
                                file.filename().string()),
                    "end the pattern with *.yml");
      return true;
    });
    return found;
  }

  void note_resources(Node& parent, bool defines_them) {
    for (Node& kind : fields_.members(parent.find("resources"))) {
      for (Node& resource : fields_.members(kind.is_null() ? nullptr : &kind)) {
        if (kind.key == "jobs") {
          configuration_.job_keys.insert(resource.key);
          warn_of_repeated_tasks(resource);
        }
        if (!defines_them) continue;
        const auto [first, is_new] = resources_.emplace(resource.key, resource.name_spot());
        if (is_new) continue;
        report_.error(
            resource.name_spot(), "DUPLICATE_RESOURCE",
            fmt::format("the resource key '{}' is also used at {}", resource.key, to_string(first->second.place())),
            "rename one of them; only a target may add to a resource");
      }
    }
  }

  void warn_of_repeated_tasks(const Node& job) {
    std::map<std::string_view, const Node*> keys;
    for (const Node& task : job["tasks"].children) {
      const Node& key = task["task_key"];
      const auto [first, is_new] = keys.emplace(key.text, &key);
      if (is_new || !key.is_scalar()) continue;
      report_.warn(key.spot, "DUPLICATE_TASK",
                   fmt::format("the task_key '{}' is also used on line {}, so the two become one task", key.text,
                               first->second->spot.place().line),
                   "give each task a key of its own");
    }
  }

  Configuration& configuration_;
  Documents& documents_;
  model::Report& report_;
  Fields fields_;
  std::set<fs::path> included_;
  std::map<std::string, model::Spot> resources_;
};

Node choose_target(Configuration& configuration, const std::string& name, Fields& fields) {
  Node targets = configuration.root.take("targets");
  if (!targets.is_map() || targets.children.empty()) {
    targets = {.spot = configuration.root.spot};
    targets.member("default");
  }
  const auto failure = [&](const char* code, std::string message, std::string hint) {
    return Error(problem_at(targets.name_spot(), code, std::move(message), std::move(hint)));
  };
  if (!name.empty()) {
    const auto found = std::ranges::find(targets.children, name, &Node::key);
    if (found != targets.children.end()) return std::move(*found);
    throw failure("UNKNOWN_TARGET", fmt::format("the bundle has no target '{}'", name),
                  fields.report().suggest(name, [&] { return targets.keys(); }));
  }
  std::vector<Node*> defaults;
  for (Node& target : targets.children) {
    if (fields.boolean(target.find("default")).value_or(false) || targets.children.size() == 1) {
      defaults.push_back(&target);
    }
  }
  if (defaults.size() == 1) return std::move(*defaults.front());
  throw failure("NO_TARGET",
                defaults.empty() ? "please specify target: none is the default"
                                 : fmt::format("the targets '{}' and '{}' are both marked as the default",
                                               defaults[0]->key, defaults[1]->key),
                "choose one with -t: " + join(targets.keys(), ", "));
}

void note_unused_sections(Node& root, Fields& fields) {
  model::Report& report = fields.report();
  for (const Node& kind : root["resources"].children) {
    constexpr std::array used{"jobs", "catalogs", "schemas", "volumes"};
    if (kind.children.empty() || std::ranges::count(used, kind.key) > 0) continue;
    if (kind.key == "job")
      report.warn(kind.name_spot(), "UNKNOWN_SETTING", "there is no such kind of resource", "did you mean 'jobs'?");
    report.ignore("resources." + kind.key, kind.name_spot());
  }
}

}  // namespace

std::vector<fs::path> root_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const char* name : {"databricks.yml", "databricks.yaml", "bundle.yml", "bundle.yaml"}) {
    if (is_file(folder / name)) files.push_back(folder / name);
  }
  return files;
}

std::optional<fs::path> bundle_at_or_above(const fs::path& folder) {
  if (!root_files(folder).empty()) return folder;
  return folder.has_relative_path() ? bundle_at_or_above(folder.parent_path()) : std::nullopt;
}

Configuration read_configuration(const fs::path& file, Node root, Documents& documents, model::Report& report) {
  Configuration configuration{.file = file, .root = std::move(root)};
  FileReader reader(configuration, documents, report);
  reader.prepare(configuration.root);
  std::vector<Node> included = reader.read_included(configuration.root.take("include"));
  merge(configuration.root, std::move(included), report);
  return configuration;
}

void apply_target(Configuration& configuration, const std::string& name, model::Report& report) {
  Fields fields(report);
  Node& root = configuration.root;
  Node target = choose_target(configuration, name, fields);
  configuration.target = target.key;
  if (target.is_map()) {
    fields.check_names(target,
                       {"default", "mode", "bundle", "workspace", "resources", "artifacts", "presets", "variables",
                        "git", "sync", "permissions", "run_as", "python"},
                       {"cluster_id", "compute_id"});
  }
  for (const char* section :
       {"bundle", "workspace", "resources", "artifacts", "presets", "sync", "permissions", "python"}) {
    merge(root.member(section), target.take(section), report);
  }
  for (const char* section : {"bundle", "workspace", "presets"}) fields.map(root.find(section));
  merge(root.member("bundle").member("git"), target.take("git"), report);
  merge(root.member("bundle").member("mode"), target.take("mode"), report);
  if (target.find("run_as") != nullptr) root.member("run_as").set_value(target.take("run_as"));
  configuration.target_variables = target.take("variables");
  note_unused_sections(root, fields);
}

}  // namespace rowcall::bundle
