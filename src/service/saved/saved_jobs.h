#pragma once

#include <functional>
#include <mutex>

#include "service/storage/owned_home.h"
#include "service/warehouses/warehouses.h"

namespace rowcall::service {

// The one way in which jobs that can fire are saved and removed.
class SavedJobs {
 public:
  // While it lasts, no one else saves a job or fires a trigger. So take it before reading what is to be changed.
  class Edit {
   public:
    // One transaction, with `alongside`. A trigger that is unchanged keeps what it has seen, and any other begins now.
    // Throws InvalidJob for one that is not paused and cannot fire here.
    // It checks that `by` may, applies the permissions in the settings of jobs that are new or deployed, and audits.
    void save(const Actor& by, const std::vector<JobRecord>& saved, const std::vector<model::JobId>& removed,
              Millis now, const std::function<void(store::Store&)>& alongside = {}) const;

   private:
    friend SavedJobs;
    explicit Edit(SavedJobs& jobs) : owner_(jobs.owner_), warehouses_(jobs.warehouses_), lock_(jobs.mutex_) {}

    OwnedHome& owner_;
    Warehouses& warehouses_;
    std::scoped_lock<std::mutex> lock_;
  };

  SavedJobs(OwnedHome& owner, Warehouses& warehouses) : owner_(owner), warehouses_(warehouses) {}

  [[nodiscard]] Edit edit() { return Edit(*this); }

 private:
  OwnedHome& owner_;
  Warehouses& warehouses_;
  std::mutex mutex_;
};

}  // namespace rowcall::service
