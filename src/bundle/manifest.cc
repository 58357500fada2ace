#include "bundle/manifest.h"

#include "base/json.h"
#include "bundle/paths.h"
#include "model/document_builder.h"

namespace rowcall::bundle {
namespace {

constexpr int format_version = 1;
constexpr std::string_view placeholder = "${workspace.file_path}";

void replace_in(model::Node& node, std::string_view text, std::string_view replacement) {
  for (auto at = node.text.find(text); at != std::string::npos; at = node.text.find(text, at + replacement.size()))
    node.text.replace(at, text.size(), replacement);
  for (model::Node& child : node.children) replace_in(child, text, replacement);
}

void replace_whole(model::Node& node, std::string_view text, std::string_view replacement) {
  if (node.text == text) node.text = replacement;
  for (model::Node& child : node.children) replace_whole(child, text, replacement);
}

}  // namespace

std::optional<Manifest> Manifest::find(const fs::path& folder) {
  const fs::path file = folder / file_name;
  if (!is_file(file)) return folder.has_relative_path() ? find(folder.parent_path()) : std::nullopt;
  try {
    const Json json = Json::parse(read_bytes(file));
    if (json.at("version") > format_version)
      throw Error("NEWER_STORE", "a later Rowcall deployed this bundle", {file.string()}, "upgrade Rowcall");
    const auto path = [&](const Json& relative) { return tidy(folder / relative.get<std::string>()); };
    Manifest manifest{folder, path(json.at("checkout")), path(json.at("files_folder")),
                      json.at("deployed_path").get<std::string>(), json.at("git")};
    for (const Json& artifact : json.at("artifacts"))
      manifest.artifacts.push_back({path(artifact.at("folder")), artifact.at("build")});
    return manifest;
  } catch (const Json::exception&) {
    throw Error("DAMAGED_STORE", "this file of a deployed bundle is damaged", {file.string()}, "deploy it again");
  }
}

void Manifest::save() const {
  const auto relative = [&](const fs::path& path) { return path.lexically_relative(top).string(); };
  Json builds = Json::array();
  for (const model::Artifact& artifact : artifacts)
    builds.push_back({{"folder", relative(artifact.folder)}, {"build", artifact.build_command}});
  write_file(top / file_name, to_text({{"version", format_version},
                                       {"checkout", relative(checkout)},
                                       {"files_folder", relative(files_folder)},
                                       {"deployed_path", deployed_path.string()},
                                       {"git", git},
                                       {"artifacts", std::move(builds)}}));
}

std::string Manifest::without_paths(const std::string& settings_json) const {
  const model::Source source("", settings_json);
  model::Report unused;
  model::Node settings = model::read_json(source, unused);
  replace_in(settings, files_folder.native() + "/", std::string(placeholder) + "/");
  replace_whole(settings, files_folder.native(), placeholder);
  replace_in(settings, top.native(), std::string(placeholder) + "/" + top.lexically_relative(files_folder).native());
  return to_json(settings);
}

void Manifest::fill_in_paths(model::Node& settings) const { replace_in(settings, placeholder, files_folder.native()); }

}  // namespace rowcall::bundle
