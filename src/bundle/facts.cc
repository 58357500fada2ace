#include "bundle/facts.h"

#include <cctype>

#include "base/user.h"
#include "bundle/git.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

using model::Node;

void set_text(Node& map, std::string_view name, std::string text) {
  map.member(name).set_value(Node::of_text(std::move(text)));
}

std::string short_name(const std::string& user, char separator) {
  std::string name = to_lower(user);
  name = name.substr(0, name.find('@'));
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : separator;
  return name;
}

}  // namespace

model::JobId job_id_of(std::string_view identity) {
  constexpr std::uint64_t least = 100'000'000'000'000;
  return static_cast<model::JobId>(least + stable_hash(identity) % (9 * least));
}

std::string user_short_name() { return short_name(user_name(), '_'); }

fs::path files_folder(const Configuration& configuration) {
  fs::path folder = configuration.folder();
  for (const Node& path : configuration.root["sync"]["paths"].children) {
    const fs::path synced = tidy(folder_of(path, configuration.folder()) / path.text);
    while (folder.has_relative_path() && !path_below(folder, synced)) folder = folder.parent_path();
  }
  return folder;
}

Node gather_facts(Configuration& configuration) {
  Node facts;
  Node& bundle = facts.member("bundle");
  set_text(bundle, "name", configuration.file.stem().string());
  set_text(bundle, "target", configuration.target);
  set_text(bundle, "environment", configuration.target);
  for (const auto& [name, value] : git_facts(configuration.folder())) set_text(bundle.member("git"), name, value);

  Node& workspace = facts.member("workspace");
  const std::string home = "/Workspace/Users/" + configuration.user;
  set_text(workspace, "root_path", home + "/.bundle/${bundle.name}/${bundle.target}");
  workspace.member("root_path").spot = configuration.root["bundle"]["name"].spot;
  set_text(workspace, "artifact_path", "${workspace.root_path}/artifacts");
  set_text(workspace, "resource_path", "${workspace.root_path}/resources");
  set_text(workspace, "state_path", "${workspace.root_path}/state");
  Node& user = workspace.member("current_user");
  set_text(user, "userName", configuration.user);
  set_text(user, "displayName", configuration.user);
  set_text(user, "short_name", short_name(configuration.user, '_'));
  set_text(user, "domain_friendly_name", short_name(configuration.user, '-'));

  const fs::path files = files_folder(configuration);
  Node& written = configuration.root.member("workspace");
  // Code that opens a file under this path must find it on this machine.
  set_text(written, "file_path", files.string());
  for (Node& path : written.children) {
    if (!path.key.ends_with("_path") || path.key == "file_path") continue;
    if (path.text.starts_with("~/")) path.text.replace(0, 1, home);
    if (path.text.starts_with('/') && !path.text.starts_with("/Workspace/") && !path.text.starts_with("/Volumes/")) {
      path.text.insert(0, "/Workspace");
    }
  }
  return facts;
}

}  // namespace rowcall::bundle
