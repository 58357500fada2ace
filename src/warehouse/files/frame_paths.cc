#include "warehouse/files/frame_paths.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/source.h"

namespace rowcall::warehouse {
namespace {

bool is_local(std::string_view path) {
  return path.starts_with('/') && !(ConfinedFolder::parse(path).native() + "/").starts_with("Volumes/");
}

bool is_partition(const fs::path& name) { return name.native().find('=', 1) != std::string::npos; }

}  // namespace

void check_may_reach(const std::string& path, bool reaches_local_files) {
  if (reaches_local_files || !is_local(path)) return;
  throw Error("INVALID_PATH", fmt::format("Only Python can reach '{}', since it is outside /Volumes.", path));
}

Volumes::Location locate_frame_path(const Volumes& volumes, const std::string& path) {
  if (path.find("://") != std::string::npos)
    throw sql::unsupported(0, "files in cloud storage", "Copy them into a volume, or map one to their folder.");
  if (!is_local(path)) return volumes.locate(path);
  std::error_code failure;
  const fs::path real = fs::weakly_canonical("/" / ConfinedFolder::parse(path), failure);
  if (failure) throw Error("IO_ERROR", fmt::format("Cannot reach '{}': {}.", path, failure.message()));
  // The folders above may be ones that can be passed through, and not listed.
  fs::path root = real.parent_path();
  while (!fs::is_directory(root, failure) && root.has_relative_path()) root = root.parent_path();
  return {{root, root}, real == root ? fs::path() : real.lexically_relative(root)};
}

std::vector<DataFile> list_frame_files(const Volumes& volumes, const sql::FileRequest& request,
                                       const FileOptions& options) {
  std::vector<DataFile> all;
  for (const std::string& path : request.paths) {
    sql::FileRequest one{request.reader, path};
    const Volumes::Location whole = locate_frame_path(volumes, path);
    std::vector<DataFile> files = list_files(volumes, one, options);
    if (files.empty() && !whole.folder.find(whole.path))
      throw Error("PATH_NOT_FOUND", fmt::format("No file matches {}.", whole.shown()));
    if (request.base_path.empty()) {
      const auto depth = std::distance(whole.path.begin(), whole.path.end());
      for (DataFile& file : files) {
        const std::vector<fs::path> names(file.location.path.begin(), file.location.path.end());
        const auto below =
            std::count_if(names.begin() + std::min(depth, std::ssize(names) - 1), names.end() - 1, is_partition);
        file.partitions.erase(file.partitions.begin(),
                              file.partitions.end() - std::min(below, std::ssize(file.partitions)));
      }
    } else {
      one.path = locate_frame_path(volumes, request.base_path).shown();
      if (!(whole.shown() + "/").starts_with(one.path + "/")) {
        throw Error("INVALID_OPTION_VALUE", fmt::format("The basePath {} does not hold {}.", one.path, whole.shown()));
      }
      one.pattern = whole.shown().substr(one.path.size());
      files = list_files(volumes, one, options);
    }
    std::ranges::move(files, std::back_inserter(all));
  }
  return all;
}

}  // namespace rowcall::warehouse
