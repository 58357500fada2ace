#include "bundle/workspace.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "bundle/paths.h"
#include "model/notebook.h"

namespace rowcall::bundle {
namespace {

constexpr std::array<std::string_view, 5> notebook_extensions{".py", ".sql", ".ipynb", ".scala", ".r"};

bool has_notebook_extension(const fs::path& path) {
  return std::ranges::count(notebook_extensions, extension_of(path)) > 0;
}

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

// The part after /Workspace.
fs::path inner_path(std::string_view path) {
  constexpr std::size_t name_bytes_max = 240;
  const fs::path written(path);
  const auto is_bad = [](const fs::path& name) { return name == ".." || name.native().size() > name_bytes_max; };
  if (!written.is_absolute() || std::any_of(written.begin(), written.end(), is_bad) || printable(path) != path) {
    throw UsageError("INVALID_PATH", fmt::format("'{}' is not a workspace path", printable(path)), {},
                     "write it in full and without '..', as in /Workspace/Users/me/report");
  }
  return path_below("/Workspace", tidy(written)).value_or(tidy(written).relative_path());
}

// Nothing for a file that is no notebook.
std::optional<std::string> language_of(const model::Code& file) {
  if (!model::is_notebook(file)) return std::nullopt;
  const std::string extension = extension_of(file.origin.file);
  if (extension != ".ipynb") return extension == ".py" ? "PYTHON" : to_upper(extension.substr(1));
  const std::vector<model::Cell> cells = model::parse_notebook(file);
  const auto has = [&](const char* language) {
    return std::ranges::count(cells, language, &model::Cell::language) > 0;
  };
  return has("sql") && !has("python") ? "SQL" : "PYTHON";
}

WorkspaceObject object_at(const fs::path& file, const fs::path& folder) {
  fs::path path = tidy("/Workspace" / file.lexically_relative(folder));
  if (is_folder(file)) return {path.string(), "DIRECTORY"};
  const auto size = static_cast<std::int64_t>(fs::file_size(file));
  std::optional<std::string> language;
  try {
    if (has_notebook_extension(file)) language = language_of({read_text_file(file), {file.string()}});
  } catch (const Error&) {
    language.reset();  // What cannot be read as a notebook is still a file.
  }
  if (!language) return {path.string(), "FILE", "", size};
  return {path.replace_extension().string(), "NOTEBOOK", *language, size};
}

// The extension under which the file is kept as a notebook, with `bytes` made into one. Empty for a plain file.
std::string make_notebook(const fs::path& file, const fs::path& target, std::string& bytes) {
  std::string extension = extension_of(file);
  if (!has_notebook_extension(file)) return "";
  if (target.has_extension() && extension != ".ipynb" && valid_utf8_length(bytes) < bytes.size()) return "";
  const model::Code code{clean_text(bytes, file.string()), {file.string(), 1, 1}};
  if (model::is_notebook(code)) {
    model::parse_notebook(code);
  } else if (has_notebook_extension(target) || (extension != ".py" && extension != ".sql")) {
    return "";
  } else {
    bytes = fmt::format("{} Databricks notebook source\n{}", extension == ".py" ? "#" : "--", code.text);
  }
  return extension;
}

}  // namespace

std::optional<fs::path> find_notebook(const fs::path& path) {
  if (has_notebook_extension(path) && is_file(path)) return path;
  for (const std::string_view extension : notebook_extensions) {
    if (is_file(with_suffix(path, extension))) return with_suffix(path, extension);
  }
  return is_file(path) ? std::optional(path) : std::nullopt;
}

WorkspaceObject Workspace::import_file(const fs::path& file, std::string_view path) const {
  const fs::path folder = tidy(folder_);
  fs::path target = tidy(folder / inner_path(path));
  if (target == folder || path.ends_with('/') || is_folder(target)) {
    throw UsageError("INVALID_PATH", fmt::format("'{}' is a folder", path), {},
                     "add the name that the file is to have there");
  }
  for (fs::path above = target.parent_path(); above != folder; above = above.parent_path()) {
    if (is_file(above)) throw UsageError("INVALID_PATH", fmt::format("'{}' leads through a file", path));
  }
  std::string bytes;
  std::string extension;
  try {
    bytes = read_bytes(file);
    extension = make_notebook(file, target, bytes);
  } catch (const Error& error) {
    throw UsageError(error.problem());
  }
  if (!extension.empty() && has_notebook_extension(target)) target.replace_extension();
  const fs::path stored = with_suffix(target, extension);
  write_file(stored, bytes);
  // What had this path before may be kept under another extension.
  const WorkspaceObject object = object_at(stored, folder);
  for (const std::string_view suffix : {"", ".py", ".sql", ".ipynb", ".scala", ".r"}) {
    const fs::path other = with_suffix(target, suffix);
    if (other != stored && is_file(other) && object_at(other, folder).path == object.path) fs::remove(other);
  }
  return object;
}

std::vector<WorkspaceObject> Workspace::list(std::string_view path) const {
  const fs::path folder = tidy(folder_);
  const fs::path place = tidy(folder / inner_path(path));
  if (place != folder && !is_folder(place)) {
    if (const std::optional<fs::path> file = find_notebook(place)) return {object_at(*file, folder)};
    throw UsageError("PATH_NOT_FOUND", fmt::format("the workspace has no '{}'", path), {},
                     "`rowcall workspace list /Workspace` shows what it has");
  }
  std::vector<WorkspaceObject> objects;
  for (const fs::path& entry : entries_of(place)) {
    if (is_file(entry) || is_folder(entry)) objects.push_back(object_at(entry, folder));
  }
  return objects;
}

}  // namespace rowcall::bundle
