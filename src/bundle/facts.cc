#include "bundle/facts.h"

#include <cctype>

#include "base/user.h"
#include "bundle/manifest.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

using model::Node;

void set_text(Node& map, std::string_view name, std::string text) {
  map.member(name).set_value(Node::of_text(std::move(text)));
}

std::string short_name(char separator) {
  std::string name = to_lower(user_name());
  name = name.substr(0, name.find('@'));
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : separator;
  return name;
}

std::string content_of(const fs::path& file) { return is_file(file) ? std::string(trim(read_bytes(file))) : ""; }

std::string commit_of(const fs::path& repository, const std::string& reference) {
  if (is_file(repository / reference)) return content_of(repository / reference);
  for (const std::string& line : split(content_of(repository / "packed-refs"), '\n')) {
    if (line.ends_with(" " + reference)) return line.substr(0, line.find(' '));
  }
  return "";
}

std::string origin_of(const fs::path& repository) {
  bool in_origin = false;
  for (const std::string& written : split(content_of(repository / "config"), '\n')) {
    const std::string_view line = trim(written);
    if (line.starts_with('[')) in_origin = line == R"([remote "origin"])";
    if (!in_origin || trim(line.substr(0, line.find('='))) != "url") continue;
    std::string url(trim(line.substr(line.find('=') + 1)));
    // A token in the address must not reach the stored job.
    const std::size_t host = url.find("://") + 3;
    const std::size_t at = url.rfind('@', url.find('/', host));
    if (url.starts_with("http") && at != std::string::npos && at >= host) url.erase(host, at + 1 - host);
    return url;
  }
  return "";
}

std::optional<fs::path> repository_at_or_above(const fs::path& folder) {
  if (is_folder(folder / ".git") || is_file(folder / ".git")) return folder;
  return folder.has_relative_path() ? repository_at_or_above(folder.parent_path()) : std::nullopt;
}

}  // namespace

model::JobId job_id_of(std::string_view identity) {
  constexpr std::uint64_t least = 100'000'000'000'000;
  return static_cast<model::JobId>(least + stable_hash(identity) % (9 * least));
}

std::string user_short_name() { return short_name('_'); }

fs::path files_folder(const Configuration& configuration) {
  fs::path folder = configuration.folder();
  for (const Node& path : configuration.root["sync"]["paths"].children) {
    const fs::path synced = tidy(folder_of(path, configuration.folder()) / path.text);
    while (folder.has_relative_path() && !path_below(folder, synced)) folder = folder.parent_path();
  }
  return folder;
}

std::optional<fs::path> checkout_of(const fs::path& folder) {
  const std::optional<Manifest> manifest = Manifest::find(folder);
  return manifest ? manifest->checkout : repository_at_or_above(folder);
}

// Read from Git's own files, since the program may not be installed.
TextMap git_facts(const fs::path& folder) {
  if (std::optional<Manifest> manifest = Manifest::find(folder)) return std::move(manifest->git);
  TextMap git{{"branch", ""}, {"commit", ""}, {"origin_url", ""}};
  const std::optional<fs::path> checkout = repository_at_or_above(folder);
  if (!checkout) return git;
  fs::path own = *checkout / ".git";
  if (const std::string link = content_of(own); link.starts_with("gitdir: ")) own = *checkout / link.substr(8);
  const fs::path shared = own / content_of(own / "commondir");
  const std::string head = content_of(own / "HEAD");
  constexpr std::string_view on_branch = "ref: refs/heads/";
  if (head.starts_with(on_branch)) git["branch"] = head.substr(on_branch.size());
  git["commit"] = head.starts_with("ref: ") ? commit_of(shared, head.substr(5)) : head;
  git["origin_url"] = origin_of(shared);
  return git;
}

Node gather_facts(Configuration& configuration) {
  Node facts;
  Node& bundle = facts.member("bundle");
  set_text(bundle, "name", configuration.file.stem().string());
  set_text(bundle, "target", configuration.target);
  set_text(bundle, "environment", configuration.target);
  for (const auto& [name, value] : git_facts(configuration.folder())) set_text(bundle.member("git"), name, value);

  Node& workspace = facts.member("workspace");
  const std::string home = "/Workspace/Users/" + user_name();
  set_text(workspace, "root_path", home + "/.bundle/${bundle.name}/${bundle.target}");
  workspace.member("root_path").spot = configuration.root["bundle"]["name"].spot;
  set_text(workspace, "artifact_path", "${workspace.root_path}/artifacts");
  set_text(workspace, "resource_path", "${workspace.root_path}/resources");
  set_text(workspace, "state_path", "${workspace.root_path}/state");
  Node& user = workspace.member("current_user");
  set_text(user, "userName", user_name());
  set_text(user, "displayName", user_name());
  set_text(user, "short_name", user_short_name());
  set_text(user, "domain_friendly_name", short_name('-'));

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
