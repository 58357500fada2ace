#include "warehouse/volume_folders.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/confined_folder.h"
#include "base/mounts.h"

namespace rowcall::warehouse {
namespace {

// No listing and no backup shows such a name.
constexpr std::string_view aside_prefix = ".rowcall-draft-dropped-";

fs::path folder_of(const sql::Object& volume) { return fs::path(volume.path[0]) / volume.path[1] / volume.path.back(); }

void settle(const fs::path& root, const std::string& id, Catalog& catalog) {
  const fs::path aside = root / (std::string(aside_prefix) + id);
  const std::vector<sql::ObjectPtr> objects = [&] {
    const Catalog::Reading reading = catalog.read();
    return catalog.descendants({});
  }();
  std::error_code left_for_later;
  if (const auto kept = std::ranges::find(objects, id, &sql::Object::id); kept != objects.end()) {
    fs::rename(aside, root / folder_of(**kept), left_for_later);
  } else {
    fs::remove_all(aside, left_for_later);
  }
}

}  // namespace

void prepare_volume_folders(const fs::path& root, const sql::Plan& plan) try {
  const ConfinedFolder volumes(root, "/Volumes");
  for (const sql::ObjectPtr& object : plan.saved) {
    if (object->kind == sql::ObjectKind::volume && object->location.empty())
      volumes.make_folders(ConfinedFolder::parse(folder_of(*object).native()));
  }
  for (const sql::ObjectPtr& volume : plan.dropped_volumes) {
    const fs::path folder = folder_of(*volume);
    if (!volumes.find(folder)) continue;
    fs::rename(root / folder, root / (std::string(aside_prefix) + volume->id));
    sync_path(root / folder.parent_path());
    sync_path(root);
  }
} catch (const fs::filesystem_error& error) {
  throw Error("IO_ERROR",
              fmt::format("The folder {} cannot be moved: {}.", error.path1().string(), error.code().message()));
}

void settle_volume_folders(const fs::path& root, const sql::Plan& plan, Catalog& catalog) {
  for (const sql::ObjectPtr& volume : plan.dropped_volumes) settle(root, volume->id, catalog);
}

void list_external_volumes(const LocationSettings& settings, Catalog& catalog) {
  TextMap volumes;
  for (const sql::ObjectPtr& object : catalog.all()) {
    if (object->kind == sql::ObjectKind::volume && !object->location.empty())
      volumes["/Volumes/" + folder_of(*object).native()] = object->location;
  }
  Mounts(settings).set_external_volumes(volumes);
}

void recover_volume_folders(const fs::path& root, Catalog& catalog) {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(root, missing)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(aside_prefix)) settle(root, name.substr(aside_prefix.size()), catalog);
  }
}

}  // namespace rowcall::warehouse
