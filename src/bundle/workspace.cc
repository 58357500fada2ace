#include "bundle/workspace.h"

#include <algorithm>
#include <cstdio>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/limits.h"
#include "bundle/paths.h"
#include "model/notebook.h"
#include "model/notebook_formats.h"

namespace rowcall::bundle {
namespace {

bool has_notebook_extension(const fs::path& path) {
  return std::ranges::count(model::notebook_extensions, extension_of(path)) > 0;
}

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

std::string without_extension(std::string_view path) { return fs::path(path).replace_extension(); }

// The part after /Workspace.
fs::path inner_path(std::string_view path) {
  const fs::path names = ConfinedFolder::parse(path);
  if (!path.starts_with('/')) {
    throw UsageError("INVALID_PATH", fmt::format("'{}' is not a workspace path", path), {},
                     "write it in full, as in /Workspace/Users/me/report");
  }
  return ConfinedFolder::parse(path_below("Workspace", names).value_or(names).native());
}

// An .ipynb always claims to be one.
bool claims_to_be_notebook(const fs::path& file, std::string_view bytes) {
  if (!has_notebook_extension(file)) return false;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return model::is_notebook({std::string(bytes.substr(0, bytes.find_first_of("\r\n"))), {file.string()}});
}

UsageError taken(const WorkspaceObject& object, std::string hint = "") {
  return {"PATH_ALREADY_EXISTS",
          fmt::format("there is a {} '{}' already", to_lower(object.object_type), object.path),
          {},
          std::move(hint)};
}

}  // namespace

WorkspaceObject Workspace::import_file(const fs::path& file, std::string_view path) const {
  const std::string extension = extension_of(file);
  std::string bytes;
  bool is_notebook = false;
  try {
    bytes = read_bytes(file);
    is_notebook = claims_to_be_notebook(file, bytes) ||
                  (!has_notebook_extension(path) && (extension == ".py" || extension == ".sql"));
    // Checked here too, so that an error names the user's file.
    if (is_notebook) model::parse_notebook({clean_text(bytes, file.string()), {file.string(), 1, 1}});
  } catch (const Error& error) {
    throw UsageError(error.problem());
  }
  if (!is_notebook) return put(path, std::move(bytes), true);
  return put_notebook(has_notebook_extension(path) ? without_extension(path) : std::string(path), std::move(bytes),
                      extension, true);
}

WorkspaceObject Workspace::put_notebook(std::string_view path, std::string bytes, const std::string& extension,
                                        bool overwrite) const {
  const std::string name = folder_.shown(with_suffix(inner_path(path), extension));
  try {
    model::Code code{clean_text(bytes, name), {name, 1, 1}};
    if (!model::is_notebook(code)) bytes = code.text = model::notebook_header(extension) + code.text;
    model::parse_notebook(code);
  } catch (const Error& error) {
    throw UsageError(error.problem());
  }
  return store(path, extension, bytes, overwrite);
}

WorkspaceObject Workspace::put_file(std::string_view path, std::string_view bytes, bool overwrite) const {
  if (claims_to_be_notebook(inner_path(path), bytes)) {
    throw UsageError("UNSUPPORTED_FEATURE", fmt::format("'{}' is a notebook, and cannot be kept as a plain file", path),
                     {}, "import it in the format AUTO, or give it another extension");
  }
  return store(path, "", bytes, overwrite);
}

WorkspaceObject Workspace::put(std::string_view path, std::string bytes, bool overwrite) const {
  if (!claims_to_be_notebook(path, bytes)) return put_file(path, bytes, overwrite);
  return put_notebook(without_extension(path), std::move(bytes), extension_of(path), overwrite);
}

void Workspace::make_folders(std::string_view path) const {
  const fs::path inner = inner_path(path);
  const Descriptor lock = folder_.lock();
  refuse_unless_folders(inner);
  folder_.make_folders(inner);
}

WorkspaceObject Workspace::move(std::string_view path, std::string_view to) const {
  const fs::path inner = inner_path(to);
  const Descriptor lock = folder_.lock();
  const WorkspaceObject object = get(path);
  if (const std::vector<WorkspaceObject> there = objects_named(inner); !there.empty()) throw taken(there.front());
  if (object.file.empty() || path_below(object.file, inner))
    throw UsageError("INVALID_PATH", fmt::format("'{}' cannot be moved into itself", object.path));
  refuse_unless_folders(inner.parent_path());
  const fs::path file = with_suffix(inner, object.object_type == "NOTEBOOK" ? object.file.extension().native() : "");
  if (const auto entry = folder_.find(file)) throw taken(object_at(file, *entry));
  folder_.make_folders(inner.parent_path());
  const fs::path source = folder_.root() / object.file;
  const fs::path target = folder_.root() / file;
  if (renameat2(AT_FDCWD, source.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE) != 0)
    throw system_failure("move " + object.path);
  for (const fs::path& changed : {target, source}) sync_path(changed.parent_path());
  return object_at(file, folder_.find(file).value());
}

void Workspace::remove(std::string_view path, bool recursive) const {
  const Descriptor lock = folder_.lock();
  folder_.remove(get(path).file, recursive);
}

WorkspaceObject Workspace::get(std::string_view path) const {
  std::vector<WorkspaceObject> objects = objects_named(inner_path(path));
  if (objects.empty()) throw UsageError("PATH_NOT_FOUND", fmt::format("the workspace has no '{}'", path));
  return std::move(objects.front());
}

std::vector<WorkspaceObject> Workspace::list(std::string_view path) const {
  const WorkspaceObject object = get(path);
  if (object.object_type != "DIRECTORY") return {object};
  std::vector<WorkspaceObject> objects;
  for (const ConfinedFolder::Entry& entry : folder_.list(object.file))
    objects.push_back(object_at(object.file / entry.name, entry));
  return objects;
}

std::string Workspace::read(const WorkspaceObject& object) const {
  if (object.size > static_cast<std::int64_t>(limits::file_bytes)) {
    throw UsageError("LIMIT_EXCEEDED", fmt::format("'{}' is larger than the limit of {} MiB", object.path,
                                                   limits::file_bytes / limits::mebibyte));
  }
  return folder_.read(object.file, limits::file_bytes);
}

WorkspaceObject Workspace::object_at(const fs::path& file, const ConfinedFolder::Entry& entry) const {
  WorkspaceObject object{
      folder_.shown(file), entry.is_folder ? "DIRECTORY" : "FILE", "", entry.size, entry.modified_time, file};
  if (entry.is_folder || !has_notebook_extension(file)) return object;
  constexpr std::size_t header_bytes_max = 4096;
  try {
    const bool is_jupyter = extension_of(file) == ".ipynb";
    if (!is_jupyter && !claims_to_be_notebook(file, folder_.read(file, header_bytes_max))) return object;
    object.language = to_upper(model::notebook_language({is_jupyter ? clean_text(read(object), "") : "", {file}}));
  } catch (const Error&) {
    return object;  // What cannot be read as a notebook is still a file.
  }
  object.object_type = "NOTEBOOK";
  object.path = without_extension(object.path);
  return object;
}

// More than one only if files were put there by other means, or a crash came between two steps of `store`.
std::vector<WorkspaceObject> Workspace::objects_named(const fs::path& path) const {
  std::vector<WorkspaceObject> objects;
  for (const std::string_view suffix : {"", ".py", ".sql", ".ipynb", ".scala", ".r", ".R"}) {
    const fs::path file = with_suffix(path, suffix);
    const std::optional<ConfinedFolder::Entry> entry = folder_.find(file);
    if (!entry) continue;
    if (WorkspaceObject object = object_at(file, *entry); object.path == folder_.shown(path))
      objects.push_back(std::move(object));
  }
  return objects;
}

void Workspace::refuse_unless_folders(const fs::path& path) const {
  fs::path reached;
  for (const fs::path& name : path) {
    const std::vector<WorkspaceObject> objects = objects_named(reached /= name);
    if (objects.empty()) return;
    if (objects.front().object_type != "DIRECTORY") throw taken(objects.front(), "the path needs a folder there");
  }
}

WorkspaceObject Workspace::store(std::string_view path, std::string_view extension, std::string_view bytes,
                                 bool overwrite) const {
  const fs::path inner = inner_path(path);
  if (inner.empty() || path.ends_with('/')) {
    throw UsageError("INVALID_PATH", fmt::format("'{}' is a folder", path), {},
                     "add the name that the file is to have there");
  }
  const Descriptor lock = folder_.lock();
  refuse_unless_folders(inner.parent_path());
  const std::vector<WorkspaceObject> replaced = objects_named(inner);
  if (!replaced.empty() && replaced.front().object_type == "DIRECTORY")
    throw taken(replaced.front(), "add the name that the file is to have there");
  if (!replaced.empty() && !overwrite) throw taken(replaced.front());
  const fs::path file = with_suffix(inner, extension);
  if (const auto entry = folder_.find(file); entry && std::ranges::count(replaced, file, &WorkspaceObject::file) == 0) {
    throw taken(object_at(file, *entry),
                fmt::format("both would be kept as {}, so delete it or choose another name", entry->name));
  }
  folder_.write(file, bytes, true);
  for (const WorkspaceObject& old : replaced) {
    if (old.file != file) folder_.remove(old.file, false);
  }
  return object_at(file, folder_.open(file).entry);
}

}  // namespace rowcall::bundle
