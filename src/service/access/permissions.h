#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/team.h"
#include "service/storage/owned_home.h"
#include "service/storage/readers.h"

// Who may do what with jobs, workspace folders, saved queries and secret scopes. Grants on data are in sql/grants.h.
namespace rowcall::service {

// Each of these gives what to ask about.
Guarded job_object(model::JobId id);
// The path may begin with /Workspace. A folder's permissions reach all that is inside it. Throws UsageError.
Guarded folder_object(std::string_view path);
Guarded query_object(std::string id);
Guarded scope_object(std::string_view name);

// Databricks' names for the levels that this kind of object has, from the lowest.
const std::vector<std::pair<Permission, std::string_view>>& levels_of(Guarded::Kind kind);
std::string_view level_name(Guarded::Kind kind, Permission level);
// Throws UsageError.
Permission level_named(Guarded::Kind kind, std::string_view name);

// What was set on the object itself. A job always has an owner.
AccessList access_list(const Reading& reading, const Guarded& object);
// With what its groups have, and what folders above give. An administrator manages everything, and each user the
// folder /Users/NAME.
Permission level_of(const Reading& reading, const Actor& actor, const Guarded& object);
// Throws UsageError PERMISSION_DENIED, which names the level.
void require_level(const Reading& reading, const Actor& actor, const Guarded& object, Permission needed);
// On the run's job. The id may be that of a task's run.
void require_level_on_run(const Reading& reading, const Actor& actor, Id run_id, Permission needed);
// For RunFilter and JobFilter. Nothing for all.
std::optional<std::vector<model::JobId>> visible_jobs(const Reading& reading, const Actor& actor);
// The keys of those that were given to an actor that is no administrator.
std::vector<std::string> visible_folders(const Reading& reading, const Actor& actor);
// Whether the actor may view something inside the folder, and so must be able to find the way there.
bool leads_to_visible(const Reading& reading, const Actor& actor, const Guarded& folder);

// Each change is audited. The methods throw UsageError.
class Permissions {
 public:
  explicit Permissions(OwnedHome& owner) : owner_(owner) {}

  // These need Permission::manage. A job must keep one owner, which is no group, and only an administrator changes it.
  void replace(const Actor& by, const Guarded& object, const AccessList& list);
  // Permission::none takes an entry away. A new owner takes the place of the old.
  void update(const Actor& by, const Guarded& object, const AccessList& changes);
  // For a query or scope that the actor has just made, which then has no other entries.
  void claim(const Actor& by, const Guarded& object);
  // For a folder or scope that is gone. A folder's go with those of all inside it.
  void forget(const Guarded& object);
  // For a folder that has moved. Those of all inside it go along.
  void move(const Guarded& folder, const Guarded& to);

 private:
  OwnedHome& owner_;
};

// Inside a transaction. It checks the list, and not `by`.
void set_access_list(store::Store& store, const Actor& by, const Guarded& object, const AccessList& list);

}  // namespace rowcall::service
