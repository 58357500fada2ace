#include "tasks/confinement.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/locations.h"
#include "tasks/notebook_cells.h"
#include "tasks/rights.h"

namespace rowcall::tasks {
namespace {

// The length of the longest of the folders that holds the file, or 0.
std::size_t depth_in(const std::vector<fs::path>& folders, const fs::path& file) {
  std::error_code unreachable;
  const std::string real = fs::weakly_canonical(file, unreachable).native() + "/";
  std::size_t depth = 0;
  for (const fs::path& folder : folders) {
    const std::string start = (fs::weakly_canonical(folder, unreachable) / "").native();
    if (!unreachable && real.starts_with(start)) depth = std::max(depth, start.size());
  }
  return depth;
}

bool shows(const Sandbox& sandbox, const std::vector<fs::path>& folders, const fs::path& file) {
  return depth_in(folders, file) >= std::max<std::size_t>(depth_in(sandbox.hidden, file), 1);
}

// Empty for a wheel, and nothing for a task without Python.
std::optional<fs::path> python_file_of(const Attempt& attempt) {
  const model::Task& task = *attempt.task;
  if (const auto* notebook = std::get_if<model::NotebookTask>(&task.action)) {
    if (attempt.cell_session == nullptr && python_source(*notebook).empty()) return std::nullopt;
    return notebook->code.origin.file;
  }
  if (const auto* script = std::get_if<model::ScriptTask>(&task.action)) return script->text ? script->file : "";
  if (const auto* dbt = std::get_if<model::DbtTask>(&task.action))
    return fs::path(dbt->project_folder) / "dbt_project.yml";
  return std::holds_alternative<model::WheelTask>(task.action) ? std::optional(fs::path()) : std::nullopt;
}

void add_code(Confinement& confinement, const Attempt& attempt, const Facilities& facilities, const fs::path& file) {
  const fs::path& home = facilities.home_folder;
  std::vector<fs::path>& code = confinement.code;
  for (const std::string& folder : attempt.permissions.workspace_folders())
    code.emplace_back(facilities.workspace_folder.native() + folder);
  if (const fs::path& project = attempt.project.folder; !project.empty()) {
    // A deployment is copied whole, and its bundle may lie deep inside the copy.
    code.push_back(project.is_absolute() ? project : home / *project.begin() / *std::next(project.begin()));
  }
  if (!file.empty() && depth_in({home}, file) == 0) code.push_back(file.parent_path());
  std::erase_if(code,
                [&](const fs::path& folder) { return depth_in({folder}, home) > 0 && depth_in({home}, folder) > 0; });
  confinement.sandbox.readable = code;
}

void add_volumes(Confinement& confinement, Context& context, const Facilities& facilities) {
  const Project& project = context.attempt.project;
  Sandbox& sandbox = confinement.sandbox;
  // A project's folder may hold the data too.
  const FolderMapping mapping = facilities.locations.mapping(project);
  for (const auto* folders : {&mapping.volumes, &mapping.prefixes}) {
    for (const fs::path& folder : *folders | std::views::values) {
      if (!folder.empty()) sandbox.hidden.push_back(folder);
    }
  }
  const Locations locations(facilities.locations, project);
  for (const auto& [path, is_writable] : context.warehouse().volumes_of(context.attempt.actor.id)) {
    try {
      const Location place = locations.locate_in_volume(path);
      if (place.folder.store() != nullptr) continue;
      place.folder.make_folders(place.path);
      confinement.volumes.push_back(place.real());
      (is_writable ? sandbox.writable : sandbox.readable).push_back(place.real());
      confinement.writes_volumes |= is_writable;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has no folder here, and any use of it will say so.
    }
  }
}

}  // namespace

bool Confinement::holds_code(const fs::path& file) const { return shows(sandbox, code, file); }

bool Confinement::has_volume(const fs::path& file) const { return shows(sandbox, volumes, file); }

bool Confinement::holds_library(const fs::path& file) const {
  std::error_code absent;
  return (holds_code(file) || has_volume(file)) &&
         (fs::is_regular_file(file, absent) || fs::is_directory(file, absent));
}

std::shared_ptr<const Confinement> confinement_for(Context& context, const Facilities& facilities) {
  const Attempt& attempt = context.attempt;
  if (attempt.callers_confinement || attempt.actor.is_admin()) return attempt.callers_confinement;
  const std::optional<fs::path> file = python_file_of(attempt);
  if (!file) return nullptr;
  if (!attempt.caller->python.empty()) require_admin(context, "choose the interpreter with --python");
  check_can_confine();
  Confinement confinement{
      .sandbox = {.hidden = {facilities.home_folder}},
      .kept_folder = attempt.kept_code.folder / fmt::format("confined-{}", attempt.identity.job_run_id),
      .libraries_folder = facilities.cache_folder / fmt::format("libraries-{}", attempt.actor.id),
      .run_id = attempt.identity.job_run_id,
      .task_key = attempt.listed_key};
  add_code(confinement, attempt, facilities, *file);
  add_volumes(confinement, context, facilities);
  fs::create_directories(confinement.kept_folder);
  fs::create_directories(confinement.libraries_folder);
  confinement.sandbox.writable.push_back(confinement.kept_folder);
  confinement.sandbox.readable.push_back(confinement.libraries_folder);
  return std::make_shared<const Confinement>(std::move(confinement));
}

}  // namespace rowcall::tasks
