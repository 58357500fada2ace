#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/time.h"

// Who there is in a home, and who is acting.
namespace rowcall {

// Stored principals have random ids, so that a name which is used again inherits nothing.
using PrincipalId = std::int64_t;
inline constexpr PrincipalId home_owner = 1;  // Whoever opens the home's folder.
inline constexpr PrincipalId admins_group = 2;
inline constexpr PrincipalId users_group = 3;  // Everyone.

struct Principal {
  // The store keeps the numbers.
  enum class Kind { user = 0, group = 1, service = 2 };

  bool is_built_in() const { return id <= users_group; }

  PrincipalId id = 0;
  Kind kind = Kind::user;
  std::string name;  // A service principal's is its application id.
  std::string display_name;
  bool is_active = true;
  bool is_deleted = false;        // It is kept, so that what it owned or ran falls to nobody else.
  std::set<PrincipalId> members;  // Of a group, directly.
};

// The principals at one moment.
class Team {
 public:
  // Adds the built-in ones. A stored one with the id of `admins` gives only that group's members.
  explicit Team(const std::vector<Principal>& stored = {});

  // With the deleted ones.
  const std::map<PrincipalId, Principal>& all() const { return principals_; }
  // Null if there is none, or it is deleted. A name has no case.
  const Principal* find(PrincipalId id) const;
  const Principal* find(std::string_view name) const;
  // Throws UsageError PRINCIPAL_DOES_NOT_EXIST.
  const Principal& existing(std::string_view name) const;
  std::string name_of(PrincipalId id) const;
  // The principal and every group that holds it, at any depth. Empty unless it is active.
  const std::set<PrincipalId>& identities(PrincipalId id) const;

  // Nobody has ever been added.
  bool is_one_person() const { return principals_.size() == users_group; }
  // No other team of this process has it.
  std::uint64_t version() const { return version_; }

 private:
  std::map<PrincipalId, Principal> principals_;
  std::map<std::string, PrincipalId> by_name_;
  std::map<PrincipalId, std::set<PrincipalId>> identities_;
  std::uint64_t version_;
};

using TeamPtr = std::shared_ptr<const Team>;

TeamPtr team_of_one();

struct Actor {
  // Itself, or a group that holds it.
  bool is(PrincipalId other) const { return team->identities(id).contains(other); }
  bool is_admin() const { return id == home_owner || is(admins_group); }
  bool is_active() const { return is(id); }
  std::string name() const { return team->name_of(id); }

  PrincipalId id = home_owner;
  TeamPtr team = team_of_one();
};

// A home's team as it changes. Safe to use from many threads.
class CurrentTeam {
 public:
  TeamPtr get() const;
  void set(TeamPtr team);
  Actor actor(PrincipalId id) const { return {id, get()}; }

 private:
  mutable std::mutex mutex_;
  TeamPtr team_ = team_of_one();
};

// What a statement asked of the principal that ran it.
struct Need {
  // In the place of a privilege: the statement made the securable, or did what only an administrator may.
  static constexpr std::string_view made = "made";
  static constexpr std::string_view admin = "admin";

  std::string privilege;  // SELECT
  std::string securable;  // TABLE `main`.`config`.`markets`

  auto operator<=>(const Need&) const = default;
};
using Needs = std::set<Need>;

// A row of the audit log, which adds the time.
struct AuditEntry {
  PrincipalId principal = home_owner;
  std::string action;  // Such as job.change.
  std::string object;
  std::string details;
  bool is_denied = false;
};

inline constexpr const char* permission_denied = "PERMISSION_DENIED";
// SQL's own code for it.
inline constexpr const char* insufficient_permissions = "INSUFFICIENT_PERMISSIONS";

inline bool is_denial(std::string_view code) { return code == permission_denied || code == insufficient_permissions; }

// `what` completes "Only an administrator may".
UsageError only_for_admins(std::string_view what);

}  // namespace rowcall
