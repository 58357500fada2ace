#pragma once

#include "warehouse/planned_query.h"
#include "warehouse/planner.h"

namespace rowcall::warehouse {

// Fills one session's caches when a plan needs them, and empties them when what they read has changed.
class SessionCaches {
 public:
  // Makes a table of the batches that its argument gives to a sink.
  using Hold = std::function<sql::ObjectPtr(const std::function<void(const ArrowSink&)>&)>;

  SessionCaches(Storage& storage, const SessionOptions& options, const sql::SessionState& state, Hold hold)
      : storage_(storage), options_(options), state_(state), hold_(std::move(hold)) {}

  bool is_stale(const sql::Caches::Entry& entry) const;
  void empty_stale();
  // Those that the last plan needs.
  void fill(const Storage::Lease& lease, const std::stop_token& stop);

  sql::Caches entries;
  BatchFinder find_batch;  // Once the session has streams.

 private:
  void fill(const Storage::Lease& lease, const sql::ObjectPtr& view, sql::Caches::Entry& entry,
            const std::stop_token& stop);

  Storage& storage_;
  const SessionOptions& options_;
  const sql::SessionState& state_;
  Hold hold_;
};

// Whether the plan's write makes it stale.
bool is_outdated_by(const sql::Caches::Entry& entry, const sql::Plan& plan);

}  // namespace rowcall::warehouse
