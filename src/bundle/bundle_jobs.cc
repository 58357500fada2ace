#include "bundle/bundle_jobs.h"

#include <algorithm>

#include <fmt/format.h>

#include "bundle/declared.h"
#include "bundle/facts.h"
#include "bundle/job_surroundings.h"
#include "bundle/merge.h"
#include "bundle/paths.h"
#include "bundle/presets.h"
#include "bundle/substitution.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Node;
using JobIds = std::map<std::string, model::JobId>;

Node look_up(const Node& lookup, const Node& jobs, const JobIds& ids, HomeObjects& home, model::Report& report) {
  const Node* kind = lookup.is_map() && lookup.children.size() == 1 ? &lookup.children.front() : nullptr;
  if (kind != nullptr && kind->gap) return *kind;
  if (kind == nullptr || !kind->is_scalar()) {
    const Problem problem = problem_at(lookup.spot, "INVALID_VALUE", "a lookup must name one object",
                                       "for example: lookup: {warehouse: Shared}");
    report.add(problem);
    return Node::of_gap(problem, lookup.spot);
  }
  if (kind->key == "warehouse") return Node::of_text("default", kind->spot);
  if (kind->key == "notification_destination") return Node::of_text(kind->text, kind->spot);
  if (kind->key == "query") {
    if (const auto query = home.find_query(kind->text)) return Node::of_text(query->id, kind->spot);
  } else if (kind->key == "job") {
    const auto own = std::ranges::find(jobs.children, kind->text, [](const Node& job) { return job["name"].text; });
    const auto id = own != jobs.children.end() ? ids.at(own->key) : home.find_job(kind->text);
    if (id) return Node::of_integer(*id, kind->spot);
  }
  return Node::of_gap(
      problem_at(kind->spot, "LOOKUP_FAILED", fmt::format("there is no {} '{}' here to look up", kind->key, kind->text),
                 "give the variable a value with --var", Severity::warning),
      kind->spot);
}

std::vector<model::Artifact> read_artifacts(Configuration& configuration, model::Report& report) {
  model::Fields fields(report);
  std::vector<model::Artifact> artifacts;
  for (Node& artifact : fields.members(configuration.root.find("artifacts"))) {
    if (artifact.is_null() || fields.map(&artifact) == nullptr) continue;
    fields.check_names(artifact, {"type", "path", "build", "files"}, {"executable", "dynamic_version"});
    const Node* path = fields.text(artifact.find("path"));
    const Node* build = fields.text(artifact.find("build"));
    const std::string& type = artifact["type"].text;
    if (!type.empty() && type != "whl") {
      report.ignore(type + " artifacts", artifact.name_spot());
      continue;
    }
    // With `files` and no command, the wheel is already built.
    const bool has_default_build = type == "whl" && artifact.find("files") == nullptr;
    if (build == nullptr && !has_default_build) continue;
    const fs::path folder = configuration.folder();
    artifacts.push_back({(path != nullptr ? tidy(folder_of(*path, folder) / path->text) : folder).string(),
                         build != nullptr ? build->text : ""});
  }
  return artifacts;
}

// Resolves the jobs in `wanted`, and adds to it the jobs that they start.
void resolve_with_children(std::vector<Node*>& wanted, const std::map<model::JobId, Node*>& jobs,
                           Substitution& substitution) {
  std::set<Node*> seen(wanted.begin(), wanted.end());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Node& job = *wanted[i];
    substitution.resolve(job);
    for (const Node& task : job["tasks"].children) {
      for (const Node* caller : {&task, &task["for_each_task"]["task"]}) {
        const auto child = jobs.find(parse_integer((*caller)["run_job_task"]["job_id"].text).value_or(0));
        if (child != jobs.end() && seen.insert(child->second).second) wanted.push_back(child->second);
      }
    }
  }
}

// Those that the jobs name.
std::map<std::string, Node*> resolve_clusters(Node& clusters, const std::vector<Node*>& jobs,
                                              Substitution& substitution) {
  std::string settings;
  for (const Node* job : jobs) settings += to_json(*job);
  std::map<std::string, Node*> named;
  for (Node& cluster : clusters.children) {
    const std::string id = fmt::format("${{resources.clusters.{}.id}}", cluster.key);
    if (settings.find(id) == std::string::npos) continue;
    substitution.resolve(cluster);
    named[id] = &cluster;
  }
  return named;
}

// A job's own entries come first, and so win.
void inherit_principals(Node& job, const Node& root) {
  if (!job.is_map()) return;
  if (job.find("run_as") == nullptr && root.find("run_as") != nullptr) job.member("run_as").set_value(root["run_as"]);
  const Node& shared = root["permissions"];
  if (!shared.is_list() || shared.children.empty()) return;
  Node& own = job.member("permissions");
  if (own.is_null()) own.kind = Node::Kind::list;
  if (own.is_list()) std::ranges::copy(shared.children, std::back_inserter(own.children));
}

std::string identity_of(const Configuration& configuration) {
  const Node& name = configuration.root["bundle"]["name"];
  return fmt::format("bundle\n{}\n{}", name.is_scalar() ? name.text : configuration.file.string(),
                     configuration.target);
}

void read_sync(Configuration& configuration, Contents& contents, model::Report& report) {
  model::Fields fields(report);
  Node* sync = fields.map(configuration.root.find("sync"));
  const auto read = [&](const char* name) {
    Contents::Patterns patterns;
    for (Node& entry : fields.elements(sync != nullptr ? sync->find(name) : nullptr)) {
      if (fields.text(&entry) != nullptr) patterns.emplace_back(folder_of(entry, configuration.folder()), entry.text);
    }
    return patterns;
  };
  if (sync != nullptr) fields.check_names(*sync, {"paths", "include", "exclude"});
  contents.include = read("include");
  contents.exclude = read("exclude");
  for (const auto& [folder, path] : read("paths")) contents.synced.push_back(tidy(folder / path));
  if (contents.synced.empty()) contents.synced.push_back(configuration.folder());
}

}  // namespace

model::JobId job_id_in(std::string_view bundle_identity, std::string_view key) {
  return job_id_of(fmt::format("{}\n{}", bundle_identity, key));
}

JobIds job_ids(const Configuration& configuration) {
  const std::string identity = identity_of(configuration);
  const Node& jobs = configuration.root["resources"]["jobs"];
  JobIds ids;
  if (!jobs.is_map()) return ids;
  for (const Node& job : jobs.children) ids[job.key] = job_id_in(identity, job.key);
  return ids;
}

Node resolved_root(Configuration configuration, HomeObjects& home) {
  model::Report unused;  // The real reading finds the same.
  const JobIds ids = job_ids(configuration);
  Node facts = gather_facts(configuration);
  Node& root = configuration.root;
  root.member("bundle").member("target").set_value(Node::of_text(configuration.target));
  Node& jobs = root.member("resources").member("jobs");
  Substitution(
      root, facts, [&](const Node& lookup) { return look_up(lookup, jobs, ids, home, unused); }, unused)
      .resolve(root);
  const Presets presets(root, unused);
  for (Node& job : root.member("resources").member("jobs").children) {
    merge_job_lists(job, unused);
    presets.apply(job);
  }
  return std::move(root);
}

model::JobSet read_jobs(Configuration& configuration, const std::vector<std::string>& keys, bool checks_every_variable,
                        const LoopPolicies& policies, HomeObjects& home, Contents& contents, model::Report& report) {
  contents.identity = identity_of(configuration);
  const JobIds ids = job_ids(configuration);
  Node facts = gather_facts(configuration);
  Node& root = configuration.root;
  const std::span<Node> variables = model::Fields(report).members(root.find("variables"));
  // From here on nothing may be added to the maps above a job, which would move it.
  Node& settings = root.member("resources").member("jobs");
  if (!settings.is_map()) settings.set_value({.kind = Node::Kind::map});

  Layout layout{.folder = configuration.folder(), .is_bundle = true, .files_folder = files_folder(configuration)};
  std::map<model::JobId, Node*> by_id;
  Node& deployed = facts.member("resources").member("jobs");
  deployed.kind = Node::Kind::map;
  for (Node& job : settings.children) {
    const model::JobId id = ids.at(job.key);
    by_id[id] = &job;
    inherit_principals(job, root);
    layout.job_ids.insert(id);
    deployed.children.emplace_back(Node{.key = job.key}).member("id").set_value(Node::of_integer(id));
  }
  std::vector<Node*> wanted;
  wanted.reserve(keys.size());
  for (const std::string& key : keys) wanted.push_back(by_id.at(ids.at(key)));

  Substitution substitution(
      root, facts, [&](const Node& lookup) { return look_up(lookup, settings, ids, home, report); }, report);
  for (const char* section : {"bundle", "presets", "artifacts", "sync"}) {
    if (Node* found = root.find(section)) substitution.resolve(*found);
  }
  for (Node& variable : variables) {
    Node* value = variable.find("value");
    if (value != nullptr && checks_every_variable) substitution.resolve(*value);
  }
  Node root_path = Node::of_text("${workspace.root_path}");
  substitution.resolve(root_path);
  resolve_with_children(wanted, by_id, substitution);

  if (Node* clusters = root.member("resources").find("clusters"))
    layout.clusters = resolve_clusters(*clusters, wanted, substitution);
  layout.deployed_path = tidy(root_path.text + "/files");
  layout.artifacts = read_artifacts(configuration, report);
  contents.name = root["bundle"]["name"].text;
  contents.files_folder = layout.files_folder;
  contents.deployed_path = layout.deployed_path;
  contents.artifacts = layout.artifacts;
  read_sync(configuration, contents, report);
  contents.declared = read_declared(root.member("resources"), substitution, report);
  for (Declared& each : contents.declared) {
    if (each.privileges.empty() || root["bundle"]["mode"].text != "development" || !checks_every_variable) continue;
    report.warn(
        root["bundle"]["mode"].spot, "UNSUPPORTED_SETTING",
        "grants are left out in development mode, since schemas get no prefix here and may be those of production");
    each.privileges.clear();
  }
  const Presets presets(root, report);
  JobSurroundings surroundings(std::move(layout), home, report);
  model::JobSet jobs;
  for (Node* each : wanted) {
    merge_job_lists(*each, report);
    if (!configuration.jobs_with_presets.contains(each->key)) presets.apply(*each);
    model::Job job = model::read_job(*each, surroundings, report);
    surroundings.spell_out_paths(*each);
    job.settings_json = to_json(*each);
    contents.uses_git |= each->find("git_source") != nullptr;
    job.key = each->key;
    job.id = ids.at(job.key);
    policies.apply(job);
    jobs[ids.at(each->key)] = std::make_shared<const model::Job>(std::move(job));
  }
  return jobs;
}

}  // namespace rowcall::bundle
