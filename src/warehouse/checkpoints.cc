#include "warehouse/checkpoints.h"

namespace rowcall::warehouse {
namespace {

constexpr std::int64_t due_bytes = std::int64_t{16} << 20;
constexpr std::int64_t overdue_bytes = std::int64_t{256} << 20;

}  // namespace

void Checkpoints::after_write(Database& database, Locks& locks, std::int64_t rows_changed, bool has_dropped,
                              const std::stop_token& stop) {
  if (rows_changed >= large_write_rows) has_large_commit_ = true;
  // Only a checkpoint lets the room of a dropped table be used again.
  if (database.growth() < due_bytes && !(has_dropped && database.is_short_of_room())) return;
  const std::unique_lock trying(mutex_, std::try_to_lock);
  if (!trying) return;
  try {
    const Locks::Held alone(locks, {{all_data, sql::Access::exclusive}}, stop, patience(database));
    database.checkpoint();
    has_large_commit_ = false;
    overdue_since_ = 0;
  } catch (const Error&) {
    return;  // The wait was given up, and a later write tries again.
  }
}

// Each wait is a tenth of the time that it has been overdue, which then must double. So writes lose little time, and
// yet writes that always overlap cannot put it off for ever.
Millis Checkpoints::patience(const Database& database) {
  // The file also grows by what is not committed yet.
  if ((has_large_commit_ ? database.growth() : database.log_bytes()) < overdue_bytes) return 0;
  const Millis now = now_ms();
  if (overdue_since_ == 0) next_wait_ = overdue_since_ = now;
  if (now < next_wait_) return 0;
  const Millis overdue_ms = std::max<Millis>(now - overdue_since_, 1000);
  next_wait_ = now + overdue_ms;
  return overdue_ms / 10;
}

}  // namespace rowcall::warehouse
