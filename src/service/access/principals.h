#pragma once

#include <functional>

#include "base/team.h"
#include "service/storage/owned_home.h"
#include "service/storage/readers.h"

namespace rowcall::service {

// Changes who there is. Each change is audited, and counts from the next request or statement on. `by` must be an
// administrator. The methods throw UsageError.
class Principals {
 public:
  Principals(OwnedHome& owner, CurrentTeam& team) : owner_(owner), team_(team) {}

  // Gives it an id. A service principal with no name gets a random one. It joins the `groups`.
  Principal create(const Actor& by, Principal wanted, const std::set<PrincipalId>& groups = {});
  // `edit` may set the display name, whether it is active, and a group's members. It runs inside the transaction.
  Principal change(const Actor& by, PrincipalId id, const std::function<void(Principal&)>& edit);
  // Its tokens end, and it leaves its groups.
  void remove(const Actor& by, PrincipalId id);

 private:
  void write(const Actor& by, const std::function<void(store::Store&, const Team&)>& work);

  OwnedHome& owner_;
  CurrentTeam& team_;
};

// For a process that does not own the home.
TeamPtr stored_team(const Reading& reading);

}  // namespace rowcall::service
