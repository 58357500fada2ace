#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "service/warehouses/warehouse_choice.h"
#include "tasks/runners.h"
#include "warehouse/warehouse.h"

namespace rowcall::service {

struct ClusterState {
  std::string version;  // Spark's.
  std::optional<Problem> problem;
};

// The embedded warehouse, and the way to the clusters. Safe to use from many threads.
class Warehouses {
 public:
  Warehouses(const Home& home, tasks::Runners& runners, warehouse::Oversight oversight)
      : home_(home), runners_(runners), oversight_(std::move(oversight)) {}

  // Opened on first use, so that commands with no SQL never pay for it.
  warehouse::Warehouse& embedded();
  warehouse::Warehouse* embedded_if_open() const { return open_; }
  tasks::Clusters& clusters() { return runners_.clusters(); }

  // For statements outside any run. On a cluster they carry the tag, and the options do not apply.
  std::unique_ptr<warehouse::Session> connect(const Cluster& cluster, const std::string& tag,
                                              warehouse::SessionOptions options = {});
  // Opens a session with the warehouse's settings, runs the statement if there is one, and releases the session.
  ClusterState probe(const Cluster& cluster, const std::stop_token& stop, const std::string& statement = "");

 private:
  const Home& home_;
  tasks::Runners& runners_;
  warehouse::Oversight oversight_;
  std::mutex opening_;
  std::unique_ptr<warehouse::Warehouse> embedded_;
  std::atomic<warehouse::Warehouse*> open_ = nullptr;
};

}  // namespace rowcall::service
