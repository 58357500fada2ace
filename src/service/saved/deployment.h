#pragma once

#include <string>
#include <vector>

#include "service/saved/saved_jobs.h"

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

class Deployments {
 public:
  // After a restore or a move, points the runs that are still to be resumed at the copies' new place.
  Deployments(OwnedHome& owner, SavedJobs& jobs, Warehouses& warehouses);

  // Its jobs change all at once or not at all, after its grants. Throws InvalidJob if the bundle, or its copy, has
  // errors.
  Deployment deploy(const bundle::Request& request);
  // Removes the copies that no job and no unfinished run needs. One stays for a minute after it was replaced, since a
  // run may have been loaded from it and not be stored yet.
  void remove_unused_copies();
  // No copy is made or removed meanwhile.
  void hold_still(const std::function<void()>& work);

 private:
  void switch_to(const bundle::Contents& contents, Deployment& deployment);

  OwnedHome& owner_;
  SavedJobs& jobs_;
  Warehouses& warehouses_;
  std::mutex mutex_;  // Taken before an edit of the jobs.
};

}  // namespace rowcall::service
