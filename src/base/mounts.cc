#include "base/mounts.h"

#include <mutex>

#include <fmt/format.h>
#include <unistd.h>

#include "base/confined_folder.h"
#include "base/json.h"

namespace rowcall {
namespace {

std::mutex changing;

std::string name_of(const Address& point) { return "/" + point.path.native(); }

// In Databricks' words, which notebooks look for.
Error failed_requirement(const std::string& what) {
  return {"INVALID_PATH", "java.lang.IllegalArgumentException: requirement failed: " + what};
}

void check_point(const Address& point, const TextMap& mounts) {
  if (!point.is_in_dbfs_folder("mnt") || point.path == "mnt")
    throw failed_requirement("Mount point must be within /mnt: " + point.shown());
  const std::string name = name_of(point);
  for (const auto& [other, source] : mounts) {
    if (name.starts_with(other + '/') || other.starts_with(name + '/'))
      throw failed_requirement(fmt::format("Mounts cannot be nested: {} and {}", name, other));
  }
}

void store(const fs::path& file, const TextMap& mounts) { write_file(file, Json(mounts).dump(2) + '\n'); }

}  // namespace

TextMap Mounts::stored(std::string_view prefix) const {
  if (std::error_code absent; !fs::exists(file_, absent)) return {};
  try {
    auto found = Json::parse(read_bytes(file_)).get<TextMap>();
    std::erase_if(found, [&](const auto& each) { return !each.first.starts_with(prefix); });
    return found;
  } catch (const Json::exception&) {
    throw Error("IO_ERROR", "the list of mounts is damaged", {file_.string()}, "delete it, and mount them again");
  }
}

void Mounts::set_external_volumes(const TextMap& volumes) const {
  const std::scoped_lock lock(changing);
  if (volumes == external_volumes()) return;
  TextMap mounts = all();
  mounts.insert(volumes.begin(), volumes.end());
  store(file_, mounts);
}

bool Mounts::has(const Address& point) const {
  const TextMap mounts = all();
  check_point(point, mounts);
  return mounts.contains(name_of(point));
}

void Mounts::put(const Address& point, const Address& source, bool replace) const {
  const std::scoped_lock lock(changing);
  TextMap mounts = stored();
  check_point(point, mounts);
  std::string& kept = mounts[name_of(point)];
  if (!replace && !kept.empty() && kept != source.shown()) throw already_mounted(point);
  kept = source.shown();
  ConfinedFolder(dbfs_, "dbfs:/").make_folders(point.path.parent_path());
  store(file_, mounts);
  // The link shows in a listing of /dbfs/mnt, and keeps a process that has not heard of the mount from writing
  // underneath it. A folder that holds files stays.
  const fs::path link = dbfs_ / point.path;
  rmdir(link.c_str());
  std::error_code taken;
  fs::create_symlink(nowhere, link, taken);
}

void Mounts::remove(const Address& point) const {
  const std::scoped_lock lock(changing);
  TextMap mounts = stored();
  if (mounts.erase(name_of(point)) == 0) return;
  if (const fs::path link = dbfs_ / point.path; fs::is_symlink(link)) {
    fs::remove(link);
    sync_path(link.parent_path());
  }
  store(file_, mounts);
}

Error Mounts::already_mounted(const Address& point) {
  return failed_requirement("Directory already mounted: " + name_of(point));
}

Error Mounts::not_mounted(const Address& point) {
  return failed_requirement("Directory not mounted: " + name_of(point));
}

}  // namespace rowcall
