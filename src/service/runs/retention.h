#pragma once

#include <optional>

#include "service/storage/owned_home.h"

namespace rowcall::service {

// How long ended runs stay in the store.
class Retention {
 public:
  explicit Retention(OwnedHome& owner) : owner_(owner) {}

  // Nothing if all are kept.
  std::optional<std::int64_t> days();
  void set_days(std::optional<std::int64_t> days);
  // Deletes the runs that are older, and counts them.
  std::int64_t apply();
  // False if it has not ended. Throws UsageError if there is none.
  bool delete_run(Id run_id);

 private:
  OwnedHome& owner_;
};

}  // namespace rowcall::service
