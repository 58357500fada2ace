#pragma once

#include <atomic>
#include <mutex>

#include "base/time.h"
#include "warehouse/duckdb/database.h"
#include "warehouse/locks.h"

namespace rowcall::warehouse {

// DuckDB puts about so many rows straight into its file, and not into the log.
inline constexpr std::int64_t large_write_rows = 100'000;

// Decides when to have a checkpoint. One needs a moment in which nothing is being written. Waiting for that holds back
// every new write for as long as the slowest one under way takes, so it is done only when overdue, and only briefly.
class Checkpoints {
 public:
  // After a commit, with no lock held. Never throws Error.
  void after_write(Database& database, Locks& locks, std::int64_t rows_changed, bool has_dropped,
                   const std::stop_token& stop);

 private:
  Millis patience(const Database& database);

  std::atomic<bool> has_large_commit_ = false;
  std::mutex mutex_;  // Held by the one who tries.
  Millis overdue_since_ = 0;
  Millis next_wait_ = 0;
};

}  // namespace rowcall::warehouse
