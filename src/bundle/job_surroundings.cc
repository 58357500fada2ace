#include "bundle/job_surroundings.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/limits.h"
#include "bundle/documents.h"
#include "bundle/facts.h"
#include "bundle/paths.h"
#include "bundle/workspace.h"
#include "model/notebook.h"

namespace rowcall::bundle {
namespace {

using model::Node;

// Each task keeps its own copy of its code.
constexpr std::size_t code_bytes_max = 512 * limits::mebibyte;

bool has_scheme(std::string_view path) {
  const std::size_t colon = path.find(":/");
  return colon != std::string_view::npos && path.find('/') > colon;
}

std::vector<std::string> names_beside(const fs::path& file) {
  std::vector<std::string> names;
  for (const fs::path& entry : entries_of(file.parent_path())) {
    names.push_back((file.has_extension() ? entry.filename() : entry.stem()).string());
  }
  return names;
}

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

}  // namespace

// A bundle deploys without looking for such things, so one that names them is still valid.
Error JobSurroundings::elsewhere(std::string code, std::string message, std::string hint) const {
  return Error({.code = std::move(code),
                .message = std::move(message),
                .hint = std::move(hint),
                .severity = layout_.is_bundle ? Severity::warning : Severity::error});
}

// The likeliest first. None for storage that only Databricks has.
std::vector<fs::path> JobSurroundings::places_of(std::string_view path, const Node& setting, bool in_git) const {
  if (path.starts_with("file:/")) path.remove_prefix(5);
  if (has_scheme(path) || path.find('\0') != std::string_view::npos) return {};
  if (!path.starts_with('/')) {
    const fs::path beside = tidy(folder_of(setting, layout_.folder) / path);
    if (!in_git) return {beside};
    return {tidy(checkout_of(layout_.folder).value_or(layout_.folder) / path), beside};
  }
  const fs::path local = tidy(path);
  if (layout_.is_bundle && path_below(layout_.files_folder, local)) return {local};
  const fs::path in_workspace = path_below("/Workspace", local).value_or(local.relative_path());
  if (const auto rest = path_below(layout_.deployed_path, "/Workspace" / in_workspace)) {
    return {tidy(layout_.files_folder / *rest)};
  }
  return {tidy(home_.workspace_folder() / in_workspace), local};
}

const JobSurroundings::File& JobSurroundings::read(const fs::path& file) {
  if (const auto known = files_.find(file.native()); known != files_.end()) return known->second;
  File read{{read_text_file(file), {file.string(), 1, 1}}};
  read.is_notebook = model::is_notebook(read.code);
  return files_.emplace(file.native(), std::move(read)).first->second;
}

JobSurroundings::Found JobSurroundings::search(const Node& path, bool in_git, bool wants_notebook) {
  const std::vector<fs::path> places = places_of(path.text, path, in_git);
  const bool is_relative = !places.empty() && !path.text.starts_with('/') && !has_scheme(path.text);
  for (const fs::path& place : places) {
    const std::optional<fs::path> file = wants_notebook   ? find_notebook(place)
                                         : is_file(place) ? std::optional(place)
                                                          : std::nullopt;
    if (!file) continue;
    Found found{&read(*file)};
    const std::optional<fs::path> uploaded = path_below(layout_.files_folder, *file);
    const std::optional<fs::path> imported = path_below(home_.workspace_folder(), *file);
    fs::path reported = imported ? "/Workspace" / *imported : uploaded ? layout_.deployed_path / *uploaded : *file;
    found.reported_path = in_git && is_relative ? path.text : reported.replace_extension().string();
    if (!layout_.is_bundle || !is_relative || in_git) return found;
    if (!uploaded) {
      found.objection = "it is outside the bundle's folder and its sync.paths";
    } else if (*file != place) {
      found.objection = fmt::format("it lacks its extension, {}", file->extension().string());
    } else if (found.file->is_notebook != wants_notebook) {
      found.objection = wants_notebook ? "its first line is not the 'Databricks notebook source' comment"
                                       : "it is a notebook, and this task needs a plain file";
    }
    return found;
  }
  const std::string message = fmt::format("there is no {} '{}'", wants_notebook ? "notebook" : "file", path.text);
  if (places.empty()) throw elsewhere("FILE_NOT_FOUND", message, "name a file beside the job, or one in /Workspace");
  const std::string hint =
      report_.suggest(places.front().filename().string(), [&] { return names_beside(places.front()); });
  if (hint.starts_with("did you mean") && is_relative && !in_git) throw Error("FILE_NOT_FOUND", message, {}, hint);
  if (is_relative && !in_git) {
    throw Error(
        "FILE_NOT_FOUND", message, {},
        fmt::format("a relative path starts at the file that holds it, so this is {}", places.front().string()));
  }
  throw elsewhere("FILE_NOT_FOUND", message,
                  hint.starts_with("did you mean") ? hint
                  : path_below(home_.workspace_folder(), places.front())
                      ? fmt::format("put it there with `rowcall workspace import FILE {}`", path.text)
                      : "it was looked for at " + places.front().string());
}

const JobSurroundings::Found& JobSurroundings::find(const Node& path, bool in_git, bool wants_notebook) {
  const std::tuple key{path.spot.source, path.text, in_git, wants_notebook};
  auto known = found_.find(key);
  if (known == found_.end()) known = found_.emplace(key, search(path, in_git, wants_notebook)).first;
  if (!known->second.objection.empty()) {
    report_.not_portable(path.spot, "PATH_NOT_PORTABLE",
                         fmt::format("Databricks would refuse '{}', as {}", path.text, known->second.objection));
  }
  return known->second;
}

model::Code JobSurroundings::copy(const model::Code& code) {
  code_bytes_ += code.text.size();
  if (code_bytes_ <= code_bytes_max) return code;
  throw Error(
      "LIMIT_EXCEEDED",
      fmt::format("the code of all tasks is larger than the limit of {} MiB", code_bytes_max / limits::mebibyte),
      {layout_.folder.string()});
}

model::NotebookTask JobSurroundings::notebook(const Node& path, bool in_git) {
  const Found& found = find(path, in_git, true);
  return {found.reported_path, copy(found.file->code)};
}

model::Code JobSurroundings::sql_file(const Node& path, bool in_git) {
  return copy(find(path, in_git, false).file->code);
}

std::string JobSurroundings::script(const Node& path, bool in_git) {
  return find(path, in_git, false).file->code.origin.file;
}

model::Code JobSurroundings::saved_query(const Node& id) {
  const std::optional<SavedQuery> query = home_.find_query(id.text);
  if (!query) {
    throw elsewhere("QUERY_NOT_FOUND", fmt::format("there is no saved query '{}'", id.text),
                    fmt::format("save it with `rowcall queries save {} -f FILE`", id.text));
  }
  return copy({query->text, {fmt::format("query '{}'", query->name), 1, 1}});
}

model::JobId JobSurroundings::job(const Node& id) {
  if (const auto number = parse_integer(id.text); number && layout_.job_ids.contains(*number)) return *number;
  if (const std::optional<model::JobId> saved = home_.find_job(id.text)) return *saved;
  throw elsewhere("JOB_NOT_FOUND", fmt::format("there is no job '{}'", id.text),
                  "name a job of the bundle as ${resources.jobs.KEY.id}, or one that has run here by its id or name");
}

void JobSurroundings::add_library(const Node& library, Library kind, model::Libraries& libraries) {
  auto [option, value] = kind == Library::requirement ? split_option(trim(library.text))
                                                      : std::pair(std::string(), std::string_view(library.text));
  if (kind == Library::requirements_file) option = "-r ";
  const bool is_url = value.find("://") != std::string_view::npos &&
                      (value.starts_with("http") || value.starts_with("git+") || !has_scheme(value));
  if (is_url || (kind == Library::requirement && option.empty() && !names_a_path(value))) {
    libraries.requirements.push_back(option + std::string(value));
    return;
  }
  const std::vector<fs::path> places = places_of(value, library, false);
  const std::size_t builds = libraries.artifacts.size();
  const bool is_own = places.size() == 1;
  if (is_own && value.ends_with(".whl")) add_builds(places.front(), libraries);
  auto place = std::ranges::find_if(places, [](const fs::path& pattern) { return !glob("/", pattern).empty(); });
  if (libraries.artifacts.size() > builds) place = places.begin();
  if (place != places.end()) return libraries.requirements.push_back(option + place->string());
  const std::string message = fmt::format("the library '{}' matches no file", value);
  if (!is_own) throw elsewhere("LIBRARY_NOT_FOUND", message, "put it beside the job, and name it by a relative path");
  throw Error("LIBRARY_NOT_FOUND", message, {},
              value.ends_with(".whl") ? "build it first, or declare it under the bundle's 'artifacts'" : "");
}

// The builds that may make the wheel: those whose folder holds it, or else all of them.
void JobSurroundings::add_builds(const fs::path& wheel, model::Libraries& libraries) const {
  const bool exists = !glob("/", wheel).empty();
  const std::size_t before = libraries.artifacts.size();
  std::ranges::copy_if(layout_.artifacts, std::back_inserter(libraries.artifacts),
                       [&](const model::Artifact& artifact) { return path_below(artifact.folder, wheel).has_value(); });
  if (libraries.artifacts.size() > before) return;
  if (!exists) std::ranges::copy(layout_.artifacts, std::back_inserter(libraries.artifacts));
  // With no `artifacts`, a wheel in the dist folder of a Python project is that project's.
  const fs::path project = wheel.parent_path().parent_path();
  if (!layout_.artifacts.empty() || wheel.parent_path().filename() != "dist") return;
  const bool is_always_built = layout_.is_bundle && project == layout_.folder && is_file(project / "setup.py");
  if (is_always_built || (!exists && (is_file(project / "setup.py") || is_file(project / "pyproject.toml")))) {
    libraries.artifacts.push_back({project.string()});
  }
}

}  // namespace rowcall::bundle
