#pragma once

#include <stop_token>

#include "warehouse/storage.h"

namespace rowcall::warehouse {

// What one call on a stream works with.
struct StreamContext {
  Storage& storage;
  const Storage::Lease& lease;
  const SessionOptions& options;
  const std::stop_token& stop;
  std::vector<std::string>& notes;  // For the user.

  Locations locations() const;
  // Commits what `work` does to the ledgers.
  void transact(const std::function<void(Connection&)>& work) const {
    const Locks::Held held(storage.locks, {{all_data, sql::Access::append}}, stop);
    const std::shared_lock removing(storage.removals);
    Connection connection(lease->database);
    connection.begin();
    work(connection);
    connection.commit();
  }
};

}  // namespace rowcall::warehouse
