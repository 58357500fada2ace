#include "base/volumes.h"

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall {

Volumes::Location Volumes::locate(std::string_view written) const {
  const std::string_view absolute = written.starts_with("dbfs:/") ? written.substr(5) : written;
  std::vector<std::string> names = split(ConfinedFolder::parse(absolute).native(), '/');
  if (!absolute.starts_with('/') || names.size() < 4 || names[0] != "Volumes") {
    throw UsageError(
        "INVALID_PATH",
        fmt::format("'{}' is not of the form /Volumes/catalog/schema/volume", first_characters(written, 200)), {},
        "to reach a folder of this machine, map a volume to it in rowcall.yml");
  }
  const std::vector volume{to_lower(names[1]), to_lower(names[2]), to_lower(names[3])};
  names.erase(names.begin(), names.begin() + 4);
  const auto mapped = mapped_.find(join(volume, "."));
  if (mapped == mapped_.end()) {
    names.insert(names.begin(), volume.begin(), volume.end());
    return {{root_, "/Volumes"}, join(names, "/")};
  }
  if (std::error_code ignored; !fs::is_directory(mapped->second, ignored)) {
    throw UsageError("PATH_NOT_FOUND", fmt::format("rowcall.yml maps the volume {} to '{}', which is not a folder",
                                                   mapped->first, mapped->second.string()));
  }
  return {{mapped->second, "/Volumes/" + join(volume, "/")}, join(names, "/")};
}

}  // namespace rowcall
