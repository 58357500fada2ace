#include <algorithm>

#include <fmt/format.h>

#include "bundle/job_surroundings.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

// "-r requirements.txt" as "-r " and the rest. A line with no option that takes a path is all rest.
std::pair<std::string, std::string_view> split_option(std::string_view line) {
  for (const std::string_view option :
       {"--requirement", "--constraint", "--editable", "--find-links", "-r", "-c", "-e", "-f"}) {
    if (!line.starts_with(option)) continue;
    line.remove_prefix(std::min(line.find_first_not_of(" \t=", option.size()), line.size()));
    const bool is_quoted = line.size() > 1 && (line[0] == '"' || line[0] == '\'') && line.back() == line[0];
    return {std::string(option) + " ", is_quoted ? line.substr(1, line.size() - 2) : line};
  }
  return {"", line};
}

bool names_a_path(std::string_view requirement) {
  if (requirement.starts_with('.') || requirement.starts_with('/')) return true;
  if (requirement.starts_with('-') || requirement.find_first_of("@;") != std::string_view::npos) return false;
  return requirement.ends_with(".whl") || requirement.find('/') != std::string_view::npos;
}

bool matches_a_file(const fs::path& pattern) { return !glob("/", pattern).empty(); }

// The builds that may make the wheel: those whose folder holds it, or else all of them.
std::vector<model::Artifact> builds_of(const fs::path& wheel, const Layout& layout) {
  std::vector<model::Artifact> builds = layout.artifacts;
  std::erase_if(builds, [&](const model::Artifact& artifact) { return !path_below(artifact.folder, wheel); });
  if (!layout.artifacts.empty()) return builds.empty() && !matches_a_file(wheel) ? layout.artifacts : builds;
  // With no `artifacts`, a wheel in the dist folder of a Python project is that project's.
  const fs::path project = wheel.parent_path().parent_path();
  const bool has_setup = is_file(project / "setup.py");
  if (wheel.parent_path().filename() != "dist" || (!has_setup && !is_file(project / "pyproject.toml"))) return {};
  const bool is_always_built = layout.is_bundle && project == layout.folder && has_setup;
  if (is_always_built || !matches_a_file(wheel)) builds.push_back({project.string()});
  return builds;
}

}  // namespace

void JobSurroundings::add_library(const model::Node& library, Library kind, model::Libraries& libraries) {
  const std::tuple key{library.spot.source, library.text, kind};
  auto known = libraries_.find(key);
  if (known == libraries_.end()) known = libraries_.emplace(key, find_library(library, kind)).first;
  const std::string& line = known->second.requirements.front();
  if (const auto [option, value] = split_option(line); path_below(layout_.files_folder, value))
    full_paths_[&library] = kind == Library::requirement ? line : value;
  std::ranges::copy(known->second.requirements, std::back_inserter(libraries.requirements));
  std::ranges::copy(known->second.artifacts, std::back_inserter(libraries.artifacts));
}

model::Libraries JobSurroundings::find_library(const model::Node& library, Library kind) const {
  auto [option, value] = kind == Library::requirement ? split_option(trim(library.text))
                                                      : std::pair(std::string(), std::string_view(library.text));
  if (kind == Library::requirements_file) option = "-r ";
  const bool is_url = value.starts_with("https://") || value.starts_with("http://") || value.starts_with("git+");
  if (is_url || (kind == Library::requirement && option.empty() && !names_a_path(value))) {
    return {{option + std::string(value)}};
  }
  std::vector<fs::path> places = readable(places_of(value, library, false), value);
  // A deployment uploads the wheels that it builds to this folder.
  if (const fs::path written(value); written.parent_path().filename() == ".internal" && layout_.artifacts.size() == 1) {
    places = {fs::path(layout_.artifacts.front().folder) / "dist" / written.filename()};
  }
  // A build runs with the server's rights, and any user may have written what is in the workspace.
  const bool is_own = places.size() == 1 && !path_below(home_.workspace_folder(), places.front());
  const bool is_wheel = value.ends_with(".whl");
  std::vector<model::Artifact> builds;
  if (is_own && is_wheel) builds = builds_of(places.front(), layout_);
  const auto place = builds.empty() ? std::ranges::find_if(places, matches_a_file) : places.begin();
  if (place != places.end()) return {{option + place->string()}, std::move(builds)};
  const std::string message = fmt::format("the library '{}' matches no file", value);
  if (!is_own) throw elsewhere("LIBRARY_NOT_FOUND", message, "put it beside the job, and name it by a relative path");
  throw Error("LIBRARY_NOT_FOUND", message, {},
              is_wheel ? "build it first, or declare it under the bundle's 'artifacts'" : "");
}

}  // namespace rowcall::bundle
