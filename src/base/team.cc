#include "base/team.h"

#include <atomic>

#include <fmt/format.h>

#include "base/text.h"
#include "base/user.h"

namespace rowcall {

Team::Team(const std::vector<Principal>& stored) {
  static std::atomic<std::uint64_t> last_version = 0;
  version_ = ++last_version;
  principals_[home_owner] = {home_owner, Principal::Kind::user, user_name(), user_name()};
  principals_[admins_group] = {admins_group, Principal::Kind::group, "admins", "admins"};
  principals_[users_group] = {users_group, Principal::Kind::group, "users", "users"};
  for (const Principal& each : stored) principals_.try_emplace(each.id, each).first->second.members = each.members;
  principals_[admins_group].members.insert(home_owner);

  std::multimap<PrincipalId, PrincipalId> groups;
  for (const auto& [id, each] : principals_) {
    if (each.is_deleted) continue;
    // A home may move to an account that has a stored user's name, which must not make that user its owner.
    by_name_[to_lower(each.name)] = id;
    if (each.kind != Principal::Kind::group) principals_[users_group].members.insert(id);
    for (const PrincipalId member : each.members) groups.emplace(member, id);
  }
  by_name_["account users"] = users_group;
  for (const auto& [id, each] : principals_) {
    if (each.is_deleted || !each.is_active) continue;
    std::set<PrincipalId>& found = identities_[id];
    for (std::vector pending{id, users_group}; !pending.empty();) {
      const PrincipalId next = pending.back();
      pending.pop_back();
      if (!found.insert(next).second) continue;
      for (auto [group, end] = groups.equal_range(next); group != end; ++group) pending.push_back(group->second);
    }
  }
}

const Principal* Team::find(PrincipalId id) const {
  const auto found = principals_.find(id);
  return found == principals_.end() || found->second.is_deleted ? nullptr : &found->second;
}

const Principal* Team::find(std::string_view name) const {
  const auto found = by_name_.find(to_lower(name));
  return found == by_name_.end() ? nullptr : find(found->second);
}

const Principal& Team::existing(std::string_view name) const {
  if (const Principal* found = find(name)) return *found;
  throw UsageError("PRINCIPAL_DOES_NOT_EXIST",
                   fmt::format("Could not find principal with name {}.", printable(first_characters(name, 200))));
}

std::string Team::name_of(PrincipalId id) const {
  const auto found = principals_.find(id);
  return found == principals_.end() ? std::to_string(id) : found->second.name;
}

const std::set<PrincipalId>& Team::identities(PrincipalId id) const {
  static const std::set<PrincipalId> none;
  const auto found = identities_.find(id);
  return found == identities_.end() ? none : found->second;
}

TeamPtr team_of_one() {
  static const TeamPtr team = std::make_shared<const Team>();
  return team;
}

TeamPtr CurrentTeam::get() const {
  const std::scoped_lock lock(mutex_);
  return team_;
}

void CurrentTeam::set(TeamPtr team) {
  const std::scoped_lock lock(mutex_);
  team_ = std::move(team);
}

UsageError only_for_admins(std::string_view what) {
  return {permission_denied, fmt::format("Only an administrator may {}.", what)};
}

}  // namespace rowcall
