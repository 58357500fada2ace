#include "tasks/path_map.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/installation.h"
#include "base/locations.h"
#include "tasks/kept_code.h"

namespace rowcall::tasks {
namespace {

std::optional<std::string_view> rest_after(std::string_view path, std::string_view prefix) {
  if (!path.starts_with(prefix) || (path.size() > prefix.size() && path[prefix.size()] != '/')) return std::nullopt;
  return path.substr(prefix.size());
}

std::string preload_library() {
  std::string file = installed("librowcall_paths.so");
  // LD_PRELOAD has no way to escape its separators. The descriptor stays open for good.
  if (file.find_first_of(": ") == std::string::npos) return file;
  return fmt::format("/proc/{}/fd/{}", getpid(), open(file.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

PathMap::PathMap(const Facilities& facilities, const Attempt& attempt, Outcome& outcome) {
  if (const auto* notebook = std::get_if<model::NotebookTask>(&attempt.task->action)) {
    // A bundle's files are where it would deploy them: what its notebook's two paths do not end with.
    fs::path reported = fs::path(notebook->path).parent_path();
    fs::path folder = fs::path(notebook->code.origin.file).parent_path();
    if (reported == folder) {
      const fs::path& project = attempt.project.folder;
      if (!project.empty() && rest_after(folder.native(), project.native())) folder = project;
      if (folder.has_relative_path()) add("/Workspace" / folder.relative_path(), folder);
    } else if (rest_after(reported.native(), "/Workspace")) {
      for (; reported != "/Workspace" && reported.filename() == folder.filename(); folder = folder.parent_path())
        reported = reported.parent_path();
      add(reported, folder);
    }
  }
  // A machine may have a real /Workspace, as containers do, that holds the project, the interpreter or the home.
  std::error_code absent;
  for (const fs::directory_entry& real : fs::directory_iterator("/Workspace", absent)) {
    if (!fs::exists(facilities.workspace_folder / real.path().filename(), absent)) add(real, real);
  }
  add("/Workspace", facilities.workspace_folder);
  try {
    for (const auto& [path, folder] : Locations(facilities.locations, attempt.project).file_system()) add(path, folder);
  } catch (const Error& error) {
    // Code that uses neither still runs.
    outcome.warn("Python code has no /Volumes or /dbfs: " + summarize(error.problem()));
  }
  // Code counts on these, which every workspace has.
  if (const fs::path& dbfs = facilities.locations.dbfs_folder; !dbfs.empty()) {
    for (const char* name : {"FileStore", "mnt", "tmp"}) fs::create_directory(dbfs / name, absent);
  }
}

void PathMap::add(const fs::path& path, const fs::path& folder) {
  if (folder.empty() || (path.native() + folder.native()).find('\n') != std::string::npos) return;
  std::error_code unreachable;
  // The home's folders are made on first use.
  if (path.parent_path() == "/") fs::create_directory(folder, unreachable);
  const fs::path real = path == "/Volumes" || path == "/dbfs" ? fs::canonical(folder, unreachable) : folder;
  folders_.emplace_back(path, real.empty() ? folder : real);
}

fs::path PathMap::local(std::string_view path) const {
  const bool is_in_dbfs = path.starts_with("dbfs:/");
  if (is_in_dbfs || path.starts_with("file:/")) path.remove_prefix(5);
  std::string normal = fs::path(path).lexically_normal();
  if (is_in_dbfs && !rest_after(normal, "/Volumes") && !rest_after(normal, "/Workspace")) normal.insert(0, "/dbfs");
  std::vector<std::string> names = split(normal, '/');
  if (rest_after(normal, "/Volumes")) {
    // The catalog, the schema and the volume ignore case.
    for (std::size_t at = 2; at < std::min<std::size_t>(names.size(), 5); ++at) names[at] = to_lower(names[at]);
  }
  std::string tidy = join(names, "/");
  for (const auto& [prefix, folder] : folders_) {
    if (const auto rest = rest_after(tidy, prefix)) return folder + std::string(*rest);
  }
  return tidy;
}

std::optional<fs::path> PathMap::find_notebook(const fs::path& from, const std::string& path,
                                               const KeptCode& kept) const {
  if (path.find('\0') != std::string::npos) return std::nullopt;
  if (!path.starts_with('/')) return find_kept_notebook((from.parent_path() / path).lexically_normal(), kept);
  const auto file = find_kept_notebook(local(rest_after(path, "/Workspace") ? path : "/Workspace" + path), kept);
  return file ? file : find_kept_notebook(path, kept);
}

std::string PathMap::reported_path(const fs::path& file) const {
  std::string bare = fs::path(file).replace_extension();
  for (const auto& [prefix, folder] : folders_) {
    const auto rest = rest_after(bare, folder);
    if (rest && prefix.starts_with("/Workspace") && prefix != "/Workspace" + folder) return prefix + std::string(*rest);
  }
  return bare;
}

std::string PathMap::text() const {
  std::string lines;
  for (const auto& [path, folder] : folders_) lines += fmt::format("{}\n{}\n", path, folder);
  return lines;
}

void PathMap::apply_to(TextMap& environment) const {
  environment["ROWCALL_PATHS"] = text();
  add_preload(environment);
}

void add_preload(TextMap& environment) {
  static const std::string library = preload_library();
  std::string& libraries = environment["LD_PRELOAD"];
  if (libraries.find(library) == std::string::npos) libraries += (libraries.empty() ? "" : ":") + library;
}

}  // namespace rowcall::tasks
