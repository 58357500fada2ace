// The part of Store that holds notifications until they are delivered.
#include "store/store.h"

namespace rowcall::store {

void Store::add_notification(const NotificationRecord& notification) {
  database_.run("INSERT INTO notifications VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, 0, ?6)", notification.run_id,
                notification.job_id, notification.folder, notification.destination, notification.body,
                notification.create_time);
}

std::vector<NotificationRecord> Store::next_notifications() {
  Rows rows = database_.query(
      "SELECT id, run_id, job_id, folder, destination, body, create_time, failures, due FROM notifications WHERE id IN "
      "(SELECT min(id) FROM notifications GROUP BY job_id, destination) ORDER BY id");
  std::vector<NotificationRecord> found;
  while (rows.next()) {
    NotificationRecord& next = found.emplace_back();
    rows.read(next.id, next.run_id, next.job_id, next.folder, next.destination, next.body, next.create_time,
              next.failures, next.due);
  }
  return found;
}

void Store::postpone_notification(Id id, Millis due) {
  database_.run("UPDATE notifications SET failures = failures + 1, due = ? WHERE id = ?", due, id);
}

void Store::delete_notification(Id id) { database_.run("DELETE FROM notifications WHERE id = ?", id); }

}  // namespace rowcall::store
