#pragma once

#include <string>
#include <vector>

#include "service/service.h"

// Bundles that live in the home. Each deployment is a new folder there, which is never changed or reused.
namespace rowcall::service {

struct Deployment {
  std::string bundle;
  std::string target;
  std::vector<store::JobRecord> jobs;
  std::vector<store::JobRecord> removed;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  std::vector<Problem> warnings;
};

// All or nothing. Throws InvalidJob if the bundle, or its copy, has errors.
Deployment deploy(Service& service, const bundle::Request& request);

// Removes the copies that no job and no unfinished run needs. One stays for a minute after it was replaced, since a
// run may have been loaded from it and not be stored yet.
void remove_unused_copies(Service& service);

// After a restore or a move, points the runs that are still to be resumed at the copies' new place.
void follow_moved_home(Service& service);

}  // namespace rowcall::service
