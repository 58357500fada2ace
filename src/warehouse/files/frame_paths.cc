#include "warehouse/files/frame_paths.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall::warehouse {
namespace {

bool is_partition(const std::string& name) { return name.find('=', 1) != std::string::npos; }

// With no slash at its end, which a root would have.
std::string address_of(const Location& place) {
  std::string address = place.shown();
  if (address.ends_with('/')) address.pop_back();
  return address;
}

}  // namespace

void check_may_reach(const std::string& path, bool reaches_local_files) {
  if (reaches_local_files || !Locations::may_be_local(path)) return;
  throw Error(
      "INVALID_PATH",
      fmt::format("Only an administrator's Python can reach '{}', since it may be a path of this machine.", path), {},
      "For DBFS, begin it with dbfs:.");
}

Location locate_frame_path(const Locations& locations, const std::string& path, Locations::Use use) {
  return locations.locate_anywhere(path, use, Locations::NewPaths::local);
}

std::vector<DataFile> list_frame_files(const Locations& locations, const sql::FileRequest& request,
                                       const FileOptions& options) {
  std::vector<DataFile> all;
  for (const std::string& path : request.paths) {
    sql::FileRequest one{request.reader, path};
    const Location whole = locate_frame_path(locations, path);
    std::vector<DataFile> files = list_files(locations, one, options);
    if (files.empty() && !locations.find(whole) && request.stream == sql::FileRequest::Stream::none)
      throw Error("PATH_NOT_FOUND", fmt::format("No file matches {}.", whole.shown()));
    if (request.base_path.empty()) {
      const auto depth = std::ssize(split(address_of(whole), '/'));
      for (DataFile& file : files) {
        const std::vector<std::string> names = split(file.location.shown(), '/');
        const auto below =
            std::count_if(names.begin() + std::min(depth, std::ssize(names) - 1), names.end() - 1, is_partition);
        file.partitions.erase(file.partitions.begin(),
                              file.partitions.end() - std::min(below, std::ssize(file.partitions)));
      }
    } else {
      const Location base = locate_frame_path(locations, request.base_path);
      if (!(whole.shown() + "/").starts_with(address_of(base) + "/")) {
        throw Error("INVALID_OPTION_VALUE",
                    fmt::format("The basePath {} does not hold {}.", base.shown(), whole.shown()));
      }
      one.path = base.url();
      one.pattern = whole.shown().substr(address_of(base).size());
      files = list_files(locations, one, options);
    }
    std::ranges::move(files, std::back_inserter(all));
  }
  return all;
}

}  // namespace rowcall::warehouse
