#pragma once

#include "base/json.h"
#include "service/storage/owned_home.h"
#include "service/storage/readers.h"

namespace rowcall::service {

// The warehouses that scripts create, stop and delete. They are only fields under an id, with no effect on SQL.
class SavedWarehouses {
 public:
  static constexpr std::size_t count_max = 1000;

  explicit SavedWarehouses(OwnedHome& owner) : owner_(owner) {}

  // False if it is new, and there is no room for another.
  bool update(const std::string& id, const Json& fields);

 private:
  OwnedHome& owner_;
};

// The fields that have been set, by id.
Json saved_warehouses(const Reading& reading);

}  // namespace rowcall::service
