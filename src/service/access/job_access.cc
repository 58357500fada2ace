#include "service/access/job_access.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "service/storage/existing.h"
#include "sql/quoting.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

std::string text_at(const Json& map, const char* key) {
  return map.is_object() && map.contains(key) && map[key].is_string() ? map[key].get<std::string>() : "";
}

// Most jobs have none of what is looked for here, and some are large.
Json member_of(const std::string& settings, const char* key) {
  if (settings.find(key) == std::string::npos) return {};
  const Json all = parse_json(settings);
  return all.is_object() ? all.value(key, Json()) : Json();
}

std::string name_in(const Json& entry) {
  for (const char* key : {"user_name", "service_principal_name", "group_name"}) {
    if (std::string name = text_at(entry, key); !name.empty()) return name;
  }
  return "";
}

std::string run_as_in(const std::string& settings) { return name_in(member_of(settings, "run_as")); }

Json entries_in(const std::string& settings) {
  const Json listed = member_of(settings, "permissions");
  return listed.is_array() ? listed : member_of(settings, "access_control_list");
}

// One that is deleted is still known, so that its jobs stop and do not fall to their owner.
std::optional<PrincipalId> known(const Team& team, const std::string& name) {
  if (const Principal* found = team.find(name)) return found->id;
  for (const auto& [id, each] : team.all()) {
    if (equals_ignoring_case(each.name, name)) return id;
  }
  return std::nullopt;
}

}  // namespace

PrincipalId job_owner(const Reading& reading, model::JobId id) {
  const AccessList list = access_list(reading, job_object(id));
  return std::ranges::find(list, Permission::own, &AccessList::value_type::second)->first;
}

PrincipalId job_identity(const Reading& reading, const Team& team, model::JobId id, const std::string& settings,
                         std::optional<PrincipalId> otherwise) {
  if (team.is_one_person()) return home_owner;
  if (const auto named = known(team, run_as_in(settings))) return *named;
  return otherwise ? *otherwise : job_owner(reading, id);
}

void check_may_define(const Reading& reading, const Actor& actor, model::JobId id, const std::string& settings,
                      const std::string& before) {
  if (actor.is_admin()) return;
  if (!before.empty()) require_level(reading, actor, job_object(id), Permission::manage);
  const Team& team = *actor.team;
  const std::string run_as = run_as_in(settings);
  if (!run_as.empty() && run_as != run_as_in(before) && !actor.is(known(team, run_as).value_or(0)))
    throw only_for_admins("make a job run as someone else");
  const Actor identity{
      job_identity(reading, team, id, settings, before.empty() ? std::optional(actor.id) : std::nullopt), actor.team};
  if (!before.empty() && identity.id != job_identity(reading, team, id, before) && !actor.is(identity.id))
    throw only_for_admins("make a job run as someone else");
  if (identity.is_admin())
    throw only_for_admins("change a job that runs as an administrator, since its code can do anything on this machine");
}

void apply_job_permissions(store::Store& store, const Actor& by, model::JobId id, const std::string& settings,
                           const std::string& before) {
  const bool is_new = before.empty();
  const Json entries = entries_in(settings);
  if (!entries.is_array() && (is_new ? by.id == home_owner : !entries_in(before).is_array())) return;
  PrincipalId owner = is_new ? by.id : job_owner({store}, id);
  AccessList list;
  for (const Json& entry : entries.is_array() ? entries : Json::array()) {
    const Principal* principal = by.team->find(name_in(entry));
    if (principal == nullptr) continue;
    const std::string name = text_at(entry, "level") + text_at(entry, "permission_level");
    const Permission level = name == "CAN_RUN" ? Permission::run : level_named(Guarded::Kind::job, name);
    if (level == Permission::own && principal->id != owner && !by.is_admin())
      throw only_for_admins("change a job's owner");
    if (level == Permission::own) owner = principal->id;
    list.emplace(principal->id, std::min(level, Permission::manage));
  }
  list[owner] = Permission::own;
  set_access_list(store, by, job_object(id), list);
}

std::optional<std::string> unknown_principals(const Team& team, const std::vector<std::string>& settings,
                                              std::set<std::string> names) {
  for (const std::string& each : settings) {
    names.insert(run_as_in(each));
    if (const Json entries = entries_in(each); entries.is_array()) {
      for (const Json& entry : entries) names.insert(name_in(entry));
    }
  }
  std::erase_if(names, [&](const std::string& name) { return name.empty() || known(team, name); });
  if (names.empty()) return std::nullopt;
  return fmt::format("this home has no principal {}, so the settings that name one have no effect",
                     join({names.begin(), names.end()}, " or "));
}

std::vector<std::string> grants_needed(const Reading& reading, Id run_id, const std::string& principal) {
  existing_run(reading.store, run_id);
  const Needs needs = reading.store.needs_of_family(run_id);
  std::map<std::string, std::vector<std::string>> by_securable;
  std::vector<std::string> comments;
  for (const auto& [privilege, securable] : needs) {
    if (privilege == Need::admin) {
      comments.push_back(fmt::format("-- Only an administrator may {}.", securable));
    } else if (!needs.contains({std::string(Need::made), securable})) {
      by_securable[securable].push_back(privilege);
    }
  }
  std::vector<std::string> lines;
  lines.reserve(by_securable.size() + comments.size());
  for (const auto& [securable, privileges] : by_securable)
    lines.push_back(fmt::format("GRANT {} ON {} TO {};", join(privileges, ", "), securable, sql::backquote(principal)));
  std::ranges::move(comments, std::back_inserter(lines));
  return lines;
}

}  // namespace rowcall::service
