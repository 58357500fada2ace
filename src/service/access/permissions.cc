#include "service/access/permissions.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/confined_folder.h"
#include "service/storage/existing.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using Kind = Guarded::Kind;

std::string shown(const Guarded& object) {
  constexpr std::array nouns{"job", "folder", "query", "secret scope"};
  return fmt::format("{} {}", nouns.at(static_cast<std::size_t>(object.kind)), object.key.empty() ? "/" : object.key);
}

// A name that was used before must not open the earlier user's folder.
std::optional<std::string> home_folder_of(const Actor& actor) {
  const std::string name = actor.name();
  const auto had_it = [&](const auto& each) { return each.second.is_deleted && each.second.name == name; };
  if (!actor.is_active() || std::ranges::any_of(actor.team->all(), had_it)) return std::nullopt;
  return "/Users/" + name;
}

PrincipalId owner_in(const AccessList& list) {
  const auto found = std::ranges::find(list, Permission::own, &AccessList::value_type::second);
  return found == list.end() ? 0 : found->first;
}

void check_owner(const Actor& by, const AccessList& before, const AccessList& list) {
  if (std::ranges::count(list, Permission::own, &AccessList::value_type::second) != 1)
    throw UsageError("INVALID_USAGE", "The job must have exactly one owner.");
  if (owner_in(list) == owner_in(before)) return;
  if (!by.is_admin()) throw only_for_admins("change a job's owner");
}

}  // namespace

Guarded job_object(model::JobId id) { return {Kind::job, std::to_string(id)}; }

Guarded folder_object(std::string_view path) {
  std::string key;
  bool is_first = true;
  for (const fs::path& name : ConfinedFolder::parse(path)) {
    if (!std::exchange(is_first, false) || name != "Workspace") key += "/" + name.native();
  }
  return {Kind::folder, key};
}

Guarded query_object(std::string id) { return {Kind::query, std::move(id)}; }

Guarded scope_object(std::string_view name) { return {Kind::scope, to_lower(name)}; }

const std::vector<std::pair<Permission, std::string_view>>& levels_of(Kind kind) {
  using enum Permission;
  static const std::array<std::vector<std::pair<Permission, std::string_view>>, 4> levels{{
      {{view, "CAN_VIEW"}, {run, "CAN_MANAGE_RUN"}, {manage, "CAN_MANAGE"}, {own, "IS_OWNER"}},
      {{view, "CAN_READ"}, {run, "CAN_RUN"}, {edit, "CAN_EDIT"}, {manage, "CAN_MANAGE"}},
      {{view, "CAN_VIEW"}, {run, "CAN_RUN"}, {edit, "CAN_EDIT"}, {manage, "CAN_MANAGE"}},
      {{view, "READ"}, {edit, "WRITE"}, {manage, "MANAGE"}},
  }};
  return levels.at(static_cast<std::size_t>(kind));
}

std::string_view level_name(Kind kind, Permission level) {
  const auto& levels = levels_of(kind);
  const auto found = std::ranges::find_if(levels, [&](const auto& each) { return each.first >= level; });
  return found == levels.end() ? levels.back().second : found->second;
}

Permission level_named(Kind kind, std::string_view name) {
  std::vector<std::string> names;
  for (const auto& [level, each] : levels_of(kind)) {
    if (each == name) return level;
    names.emplace_back(each);
  }
  throw UsageError("INVALID_USAGE", fmt::format("'{}' is none of the levels {}", printable(first_characters(name, 80)),
                                                join(names, ", ")));
}

AccessList access_list(const Reading& reading, const Guarded& object) {
  AccessList list = reading.store.access_list(object);
  if (object.kind == Kind::job && owner_in(list) == 0) list[home_owner] = Permission::own;
  return list;
}

Permission level_of(const Reading& reading, const Actor& actor, const Guarded& object) {
  Permission best = actor.is_admin() ? Permission::manage : Permission::none;
  const auto own_folder = object.kind == Kind::folder ? home_folder_of(actor) : std::nullopt;
  for (Guarded each = object;; each.key.erase(each.key.rfind('/'))) {
    if (each.key == own_folder) best = std::max(best, Permission::manage);
    for (const auto& [principal, level] : reading.store.access_list(each)) {
      if (actor.is(principal)) best = std::max(best, level);
    }
    if (object.kind != Kind::folder || each.key.empty()) return best;
  }
}

void require_level(const Reading& reading, const Actor& actor, const Guarded& object, Permission needed) {
  if (actor.is_admin() || level_of(reading, actor, object) >= needed) return;
  throw UsageError(permission_denied, fmt::format("User {} does not have {} on {}.", actor.name(),
                                                  level_name(object.kind, needed), shown(object)));
}

void require_level_on_run(const Reading& reading, const Actor& actor, Id run_id, Permission needed) {
  if (actor.is_admin()) return;
  const auto part = run_id >= attempt_run_id(0) ? reading.store.locate(run_id) : std::nullopt;
  const auto run = reading.store.find_run(part ? part->run_id : run_id);
  if (!run) throw UsageError("RUN_NOT_FOUND", fmt::format("there is no run {}", run_id));
  require_level(reading, actor, job_object(run->job_id), needed);
}

std::optional<std::vector<model::JobId>> visible_jobs(const Reading& reading, const Actor& actor) {
  if (actor.is_admin()) return std::nullopt;
  std::set<model::JobId> ids;
  for (const PrincipalId each : actor.team->identities(actor.id)) {
    for (const std::string& key : reading.store.keys_with_permission(Kind::job, each))
      ids.insert(parse_integer(key).value());
  }
  return std::vector(ids.begin(), ids.end());
}

std::vector<std::string> visible_folders(const Reading& reading, const Actor& actor) {
  std::vector<std::string> keys;
  if (const auto own = home_folder_of(actor)) keys.push_back(*own);
  for (const PrincipalId each : actor.team->identities(actor.id))
    std::ranges::move(reading.store.keys_with_permission(Kind::folder, each), std::back_inserter(keys));
  return keys;
}

bool leads_to_visible(const Reading& reading, const Actor& actor, const Guarded& folder) {
  const auto is_inside = [&](const std::string& key) { return key.starts_with(folder.key + "/"); };
  return actor.is_admin() || std::ranges::any_of(visible_folders(reading, actor), is_inside);
}

void set_access_list(store::Store& store, const Actor& by, const Guarded& object, const AccessList& list) {
  const AccessList before = access_list({store}, object);
  if (list == before) return;
  std::vector<std::string> entries;
  for (const auto& [id, level] : list) {
    const Principal* principal = by.team->find(id);
    const bool is_kept = before.contains(id) && before.at(id) == level;
    if (!is_kept && (principal == nullptr || (level == Permission::own && principal->kind == Principal::Kind::group)))
      throw UsageError("INVALID_USAGE",
                       fmt::format("'{}' is gone, or a group that would own a job", by.team->name_of(id)));
    entries.push_back(fmt::format("{}: {}", by.team->name_of(id), level_name(object.kind, level)));
  }
  store.set_access_list(object, list);
  store.add_to_audit({by.id, "permissions.change", shown(object), join(entries, ", ")}, now_ms());
}

void Permissions::replace(const Actor& by, const Guarded& object, const AccessList& list) {
  owner_.write([&](store::Store& store) {
    require_level({store}, by, object, Permission::manage);
    if (object.kind == Kind::job) check_owner(by, access_list({store}, object), list);
    set_access_list(store, by, object, list);
  });
}

void Permissions::update(const Actor& by, const Guarded& object, const AccessList& changes) {
  owner_.write([&](store::Store& store) {
    require_level({store}, by, object, Permission::manage);
    const AccessList before = access_list({store}, object);
    AccessList list = before;
    if (owner_in(changes) != 0) list.erase(owner_in(before));
    for (const auto& [principal, level] : changes) list[principal] = level;
    std::erase_if(list, [](const auto& each) { return each.second == Permission::none; });
    if (object.kind == Kind::job) check_owner(by, before, list);
    set_access_list(store, by, object, list);
  });
}

void Permissions::claim(const Actor& by, const Guarded& object) {
  owner_.write([&](store::Store& store) { store.set_access_list(object, {{by.id, Permission::manage}}); });
}

void Permissions::move(const Guarded& folder, const Guarded& to) {
  owner_.write([&](store::Store& store) { store.move_access_lists(folder, to); });
}

void Permissions::forget(const Guarded& object) {
  owner_.write([&](store::Store& store) {
    store.set_access_list(object, {});
    if (object.kind == Kind::folder) store.delete_access_lists_below(object);
  });
}

}  // namespace rowcall::service
