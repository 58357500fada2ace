#include "bundle/job_surroundings.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/team.h"
#include "bundle/documents.h"
#include "bundle/git.h"
#include "bundle/paths.h"
#include "model/notebook_includes.h"
#include "model/reference_syntax.h"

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

}  // namespace

// A bundle deploys without looking for such things, so one that names them is still valid.
Error JobSurroundings::elsewhere(std::string code, std::string message, std::string hint) const {
  return Error({.code = std::move(code),
                .message = std::move(message),
                .hint = std::move(hint),
                .severity = layout_.is_bundle || layout_.tolerates_missing ? Severity::warning : Severity::error});
}

// The likeliest first. None for storage that only Databricks has.
std::vector<fs::path> JobSurroundings::places_of(std::string_view path, const Node& setting, bool in_git) const {
  if (path.starts_with("file:/")) path.remove_prefix(5);
  if (has_scheme(path) || path.find('\0') != std::string_view::npos) return {};
  if (!path.starts_with('/')) {
    std::string relative(path);
    std::ranges::replace(relative, '\\', '/');  // As written on Windows.
    const fs::path beside = tidy(folder_of(setting, layout_.folder) / relative);
    if (!in_git) return {beside};
    return {tidy(checkout_of(layout_.folder).value_or(layout_.folder) / relative), beside};
  }
  const fs::path local = tidy(path);
  if (layout_.is_bundle && path_below(layout_.files_folder, local)) return {local};
  const fs::path in_workspace = path_below("/Workspace", local).value_or(local.relative_path());
  if (const auto rest = path_below(layout_.deployed_path, "/Workspace" / in_workspace)) {
    return {tidy(layout_.files_folder / *rest)};
  }
  return {tidy(home_.workspace_folder() / in_workspace), local};
}

// Before any is looked at, so that no answer tells what is there.
std::vector<fs::path> JobSurroundings::readable(std::vector<fs::path> places, std::string_view path) const {
  if (std::erase_if(places, [&](const fs::path& place) { return !home_.may_read(place); }) > 0 && places.empty()) {
    throw Error(permission_denied, fmt::format("this needs CAN_READ on the workspace folder of '{}'", path));
  }
  return places;
}

const JobSurroundings::File& JobSurroundings::read(const fs::path& path) {
  const auto [entry, is_new] = files_.try_emplace(path.native());
  File& file = entry->second;
  try {
    if (is_new) file.code = {read_text_file(path), {path.string(), 1, 1}};
  } catch (const Error& error) {
    file.failure = error.problem();
  }
  if (file.failure) throw Error(*file.failure);
  if (is_new) file.is_notebook = model::is_notebook(file.code);
  return file;
}

JobSurroundings::Found JobSurroundings::search(const Node& path, bool in_git, bool wants_notebook) {
  const std::vector<fs::path> places = readable(places_of(path.text, path, in_git), path.text);
  const bool is_relative = !places.empty() && !path.text.starts_with('/') && !has_scheme(path.text);
  for (const fs::path& place : places) {
    const std::optional<fs::path> file = wants_notebook   ? model::find_notebook(place)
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
  throw not_found(path.text, wants_notebook ? "notebook" : "file", places, is_relative && !in_git);
}

Error JobSurroundings::not_found(const std::string& path, std::string_view kind, const std::vector<fs::path>& places,
                                 bool is_own) const {
  if (model::next_reference(path)) {
    return elsewhere("UNSUPPORTED_REFERENCE", fmt::format("the path '{}' holds a reference", path),
                     "Rowcall reads a task's code before the run, so its path must be fixed");
  }
  std::string message = fmt::format("there is no {} '{}'", kind, path);
  if (places.empty()) return elsewhere("FILE_NOT_FOUND", message, "name a file beside the job, or one in /Workspace");
  const fs::path& place = places.front();
  std::string hint = report_.guess(place.filename().string(), [&] { return names_beside(place); });
  if (hint.empty() && is_own) {
    hint = "a relative path starts at the file that holds it, so this is " + place.string();
  } else if (hint.empty() && path_below(home_.workspace_folder(), place)) {
    hint = fmt::format("put it there with `rowcall workspace import FILE {}`", path);
  } else if (hint.empty()) {
    hint = "it was looked for at " + place.string();
  }
  return is_own ? Error("FILE_NOT_FOUND", std::move(message), {}, std::move(hint))
                : elsewhere("FILE_NOT_FOUND", std::move(message), std::move(hint));
}

const JobSurroundings::Found& JobSurroundings::find(const Node& path, bool in_git, bool wants_notebook) {
  const std::tuple key{path.spot.source, path.text, in_git, wants_notebook};
  auto known = found_.find(key);
  if (known == found_.end()) known = found_.emplace(key, search(path, in_git, wants_notebook)).first;
  if (!known->second.objection.empty()) {
    report_.not_portable(path.spot, "PATH_NOT_PORTABLE",
                         fmt::format("Databricks would refuse '{}', as {}", path.text, known->second.objection));
  }
  const std::string& file = known->second.file->code.origin.file;
  if (!path_below(home_.workspace_folder(), file)) full_paths_[&path] = file;
  return known->second;
}

void JobSurroundings::spell_out_paths(Node& settings) {
  if (auto path = full_paths_.extract(&settings)) settings.text = std::move(path.mapped());
  for (Node& child : settings.children) spell_out_paths(child);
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
  model::NotebookTask notebook{found.reported_path, copy(found.file->code)};
  model::gather_included(notebook, [&](const fs::path& from, const std::string& written) -> std::optional<model::Code> {
    const bool is_relative = !written.starts_with('/');
    for (const fs::path& place :
         readable(is_relative ? std::vector{tidy(from.parent_path() / written)} : places_of(written, path, false),
                  written)) {
      if (const auto file = model::find_notebook(place)) return copy(read(*file).code);
    }
    return std::nullopt;
  });
  return notebook;
}

model::Code JobSurroundings::sql_file(const Node& path, bool in_git) {
  return copy(find(path, in_git, false).file->code);
}

model::Code JobSurroundings::script(const Node& path, bool in_git) { return sql_file(path, in_git); }

std::string JobSurroundings::dbt_project(const Node& path, bool in_git) {
  std::vector<fs::path> places = readable(places_of(path.text, path, in_git), path.text);
  for (fs::path& place : places) {
    place /= "dbt_project.yml";
    if (!is_file(place)) continue;
    if (!path.text.empty() && !path_below(home_.workspace_folder(), place)) full_paths_[&path] = place.parent_path();
    return place.parent_path();
  }
  const bool is_own = !places.empty() && !path.text.starts_with('/') && !has_scheme(path.text) && !in_git;
  throw not_found(fs::path(path.text) / "dbt_project.yml", "file", places, is_own);
}

std::string JobSurroundings::variable_file(const Node& path) {
  return path.text.starts_with("/Volumes/") ? path.text : find(path, false, false).file->code.origin.file;
}

Node* JobSurroundings::cluster(const Node& id) {
  const auto found = layout_.clusters.find(id.text);
  return found == layout_.clusters.end() ? nullptr : found->second;
}

model::Code JobSurroundings::saved_query(const Node& id) {
  const std::optional<SavedQuery> query = home_.find_query(id.text);
  if (!query) {
    throw elsewhere("QUERY_NOT_FOUND", fmt::format("there is no saved query '{}'", id.text),
                    fmt::format("save it with `rowcall queries save {} -f FILE`", id.text));
  }
  // A preamble is line 0, so that errors keep the user's line numbers.
  return copy(
      {query->preamble + query->text, {fmt::format("query '{}'", query->name), query->preamble.empty() ? 1 : 0, 1}});
}

bool JobSurroundings::has_warehouse(std::string_view id) {
  try {
    if (!warehouses_) warehouses_ = warehouse_settings_of(layout_.folder, home_.home_folder());
  } catch (const Error& error) {
    report_.add(error.problem());
    warehouses_.emplace();
  }
  return warehouses_->has(id);
}

model::JobId JobSurroundings::job(const Node& id) {
  if (const auto number = parse_integer(id.text); number && layout_.job_ids.contains(*number)) return *number;
  if (const std::optional<model::JobId> saved = home_.find_job(id.text)) return *saved;
  throw elsewhere("JOB_NOT_FOUND", fmt::format("there is no job '{}'", id.text),
                  "name a job of the bundle as ${resources.jobs.KEY.id}, or one that has run here by its id or name");
}

}  // namespace rowcall::bundle
