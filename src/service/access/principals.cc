#include "service/access/principals.h"

#include <mutex>
#include <random>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using Kind = Principal::Kind;

// A name is also that of a folder in /Users.
void check_name(const std::string& name) {
  constexpr std::size_t bytes_max = 200;
  if (!name.empty() && name.size() <= bytes_max && trim(name) == name && printable(name) == name &&
      !name.starts_with('.') && name.find_first_of("/\\") == std::string::npos)
    return;
  throw UsageError("INVALID_USAGE", fmt::format("'{}' cannot be a name", printable(first_characters(name, 80))), {},
                   "a name has 1 to 200 bytes, no slash, no dot at its start, and no space at either end");
}

const Principal& existing(const Team& team, PrincipalId id) {
  if (const Principal* found = team.find(id)) return *found;
  throw UsageError("PRINCIPAL_NOT_FOUND", fmt::format("there is no principal with the id {}", id));
}

UsageError built_in(const Principal& principal) {
  return {"INVALID_USAGE", fmt::format("'{}' is built in, and cannot be changed in this way", principal.name)};
}

std::string changes_of(const Team& team, const Principal& before, const Principal& after) {
  std::vector<std::string> changes;
  if (before.is_active != after.is_active) changes.emplace_back(after.is_active ? "activated" : "deactivated");
  if (before.display_name != after.display_name) changes.push_back("shown as " + after.display_name);
  for (const PrincipalId member : after.members) {
    if (!before.members.contains(member)) changes.push_back("added " + team.name_of(member));
  }
  for (const PrincipalId member : before.members) {
    if (!after.members.contains(member)) changes.push_back("removed " + team.name_of(member));
  }
  return join(changes, ", ");
}

void save_change(store::Store& store, const Team& team, const Actor& by, const Principal& before, Principal& after) {
  if (after.id == admins_group) after.members.insert(home_owner);
  const std::string changes = changes_of(team, before, after);
  if (changes.empty()) return;
  if (after.is_built_in() && (after.id != admins_group || !after.is_active)) throw built_in(after);
  if (after.kind == Kind::group ? !after.is_active : !after.members.empty())
    throw UsageError("INVALID_USAGE", "only a group has members, and a group is always active");
  for (const PrincipalId member : after.members) {
    existing(team, member);
    // What holds everyone would hold itself, too.
    if (!team.identities(after.id).contains(member)) continue;
    throw UsageError("INVALID_USAGE", fmt::format("'{}' cannot be in '{}', which would then hold itself",
                                                  team.name_of(member), after.name));
  }
  store.save_principal(after);
  store.add_to_audit({by.id, "principal.change", after.name, changes}, now_ms());
}

}  // namespace

void Principals::write(const Actor& by, const std::function<void(store::Store&, const Team&)>& work) {
  static std::mutex changing;  // So that teams are set in the order of their commits.
  const std::scoped_lock lock(changing);
  TeamPtr after = team_.get();
  if (!Actor{by.id, after}.is_admin()) throw only_for_admins("change users, groups and service principals");
  owner_.write([&](store::Store& store) {
    work(store, *after);
    after = stored_team({store});
  });
  team_.set(std::move(after));
}

Principal Principals::create(const Actor& by, Principal wanted, const std::set<PrincipalId>& groups) {
  if (wanted.kind == Kind::service && wanted.name.empty()) wanted.name = random_uuid();
  check_name(wanted.name);
  if (wanted.display_name.empty()) wanted.display_name = wanted.name;
  std::random_device random;
  wanted.id = std::uniform_int_distribution<PrincipalId>(100'000'000'000'000, 999'999'999'999'999)(random);
  write(by, [&](store::Store& store, const Team& before) {
    if (before.find(wanted.name) != nullptr)
      throw UsageError("ALREADY_EXISTS", fmt::format("there is a user or group '{}' already", wanted.name));
    Principal alone = wanted;
    alone.members.clear();
    store.save_principal(alone);
    store.add_to_audit({by.id, "principal.create", wanted.name}, now_ms());
    save_change(store, *stored_team({store}), by, alone, wanted);
    for (const PrincipalId id : groups) {
      const TeamPtr team = stored_team({store});
      Principal group = existing(*team, id);
      group.members.insert(wanted.id);
      save_change(store, *team, by, existing(*team, id), group);
    }
  });
  return wanted;
}

Principal Principals::change(const Actor& by, PrincipalId id, const std::function<void(Principal&)>& edit) {
  Principal after;
  write(by, [&](store::Store& store, const Team& team) {
    const Principal& before = existing(team, id);
    Principal edited = after = before;
    edit(edited);
    after.display_name = edited.display_name;
    after.is_active = edited.is_active;
    after.members = edited.members;
    save_change(store, team, by, before, after);
  });
  return after;
}

void Principals::remove(const Actor& by, PrincipalId id) {
  write(by, [&](store::Store& store, const Team& team) {
    Principal gone = existing(team, id);
    if (gone.is_built_in()) throw built_in(gone);
    gone.is_deleted = true;
    gone.members.clear();
    store.save_principal(gone);
    store.add_to_audit({by.id, "principal.delete", gone.name}, now_ms());
  });
}

TeamPtr stored_team(const Reading& reading) { return std::make_shared<const Team>(reading.store.principals()); }

}  // namespace rowcall::service
