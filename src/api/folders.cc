#include "api/folders.h"

#include <algorithm>

#include <fmt/format.h>

#include "bundle/paths.h"

namespace rowcall::api {
namespace {

using bundle::WorkspaceObject;
using service::Permission;

constexpr const char* root = "/Workspace";
constexpr const char* homes = "/Workspace/Users";

bool is_folder(const WorkspaceObject& object) { return object.object_type == "DIRECTORY"; }

std::optional<WorkspaceObject> find_object(const Call& call, const std::string& path) try {
  return workspace_of(call).get(path);
} catch (const UsageError& error) {
  if (error.problem().code != "PATH_NOT_FOUND") throw;
  return std::nullopt;
}

std::vector<fs::path> way_home(const Call& call) {
  if (call.actor.is_admin()) return {};
  return {root, homes, fmt::format("{}/{}", homes, call.actor.name())};
}

bool is_on_way_home(const Call& call, const fs::path& path) { return std::ranges::count(way_home(call), path) > 0; }

service::Guarded folder_above(const fs::path& path) {
  return service::folder_object((path == root ? path : path.parent_path()).native());
}

// A notebook can have the path of a folder that does not exist, such as someone's home, so it never answers for itself.
service::Guarded guard_of(const WorkspaceObject& object) {
  return is_folder(object) ? service::folder_object(object.path) : folder_above(object.path);
}

bool is_seen(const Call& call, const service::Reading& reading, const WorkspaceObject& object) {
  const service::Guarded guard = guard_of(object);
  if (service::level_of(reading, call.actor, guard) >= Permission::view) return true;
  return is_folder(object) &&
         (is_on_way_home(call, full_path(object.path)) || service::leads_to_visible(reading, call.actor, guard));
}

}  // namespace

bundle::Workspace workspace_of(const Call& call) {
  return bundle::Workspace(call.site.service.home().workspace_folder());
}

fs::path full_path(const std::string& path) {
  const fs::path names = ConfinedFolder::parse(path);
  const fs::path inner = ConfinedFolder::parse(bundle::path_below("Workspace", names).value_or(names).native());
  return inner.empty() ? fs::path(root) : root / inner;
}

std::int64_t object_id(const std::string& path) {
  constexpr std::uint64_t id_max = std::uint64_t{1} << 52;  // JavaScript reads these exactly.
  return static_cast<std::int64_t>(stable_hash(path) % id_max);
}

fs::path folder_with_id(const Call& call, std::int64_t id) {
  if (id == 0) return root;  // As on Databricks.
  for (const fs::path& path : way_home(call)) {
    if (object_id(path) == id) return path;
  }
  const ConfinedFolder folder(call.site.service.home().workspace_folder(), root);
  for (std::vector<fs::path> pending(1); !pending.empty();) {
    const fs::path next = std::move(pending.back());
    pending.pop_back();
    if (object_id(folder.shown(next)) == id) return full_path(folder.shown(next));
    for (const ConfinedFolder::Entry& entry : folder.list(next)) {
      if (entry.is_folder) pending.push_back(next / entry.name);
    }
  }
  throw not_found(fmt::format("there is no folder with the id {}", id));
}

void require_on_object(const Call& call, const std::string& path, Permission needed) {
  const auto object = find_object(call, path);
  call.require(object ? guard_of(*object) : service::folder_object(full_path(path).native()), needed);
}

void require_to_write(const Call& call, const std::string& path) {
  if (call.actor.is_admin()) return;
  call.require(folder_above(full_path(path)), Permission::edit);
  // A notebook loses its extension, which can leave the name of the folder itself.
  call.require(folder_above(full_path(fs::path(path).replace_extension())), Permission::edit);
}

void require_to_make(const Call& call, const std::string& folder) {
  const fs::path path = full_path(folder);
  if (path != homes) call.require(service::folder_object(path.native()), Permission::edit);
}

void require_to_see(const Call& call, const std::string& path) {
  const WorkspaceObject object = find_object(call, path).value_or(WorkspaceObject{full_path(path), "DIRECTORY"});
  bool is_visible = false;
  call.site.readers.peek([&](const service::Reading& reading) { is_visible = is_seen(call, reading, object); });
  if (!is_visible) call.require(guard_of(object), Permission::view);
}

std::string version_of(std::string_view text) { return fmt::format("{:x}", stable_hash(text)); }

void check_version(const Input& input, std::string_view text) {
  if (input["version"] && input["version"].text() != version_of(text))
    throw Refusal(409, "RESOURCE_CONFLICT", "the notebook has been changed since this version was read");
}

WorkspaceObject visible_object(const Call& call, const std::string& path) {
  if (!is_on_way_home(call, full_path(path))) return workspace_of(call).get(path);
  return find_object(call, path).value_or(WorkspaceObject{full_path(path), "DIRECTORY"});
}

std::vector<WorkspaceObject> visible_contents(const Call& call, const std::string& path) {
  if (call.actor.is_admin()) return workspace_of(call).list(path);
  const fs::path full = full_path(path);
  std::vector<WorkspaceObject> objects;
  if (!is_on_way_home(call, full) || find_object(call, path)) objects = workspace_of(call).list(path);
  call.site.readers.read([&](const service::Reading& reading) {
    std::erase_if(objects, [&](const WorkspaceObject& object) { return !is_seen(call, reading, object); });
  });
  for (const fs::path& step : way_home(call)) {
    if (step.parent_path() != full || find_object(call, step)) continue;
    const auto place = std::ranges::lower_bound(objects, step.native(), {}, &WorkspaceObject::path);
    objects.insert(place, {step, "DIRECTORY"});
  }
  return objects;
}

}  // namespace rowcall::api
