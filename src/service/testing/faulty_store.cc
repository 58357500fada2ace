#include "service/testing/faulty_store.h"

#include <sqlite3.h>

namespace rowcall::service::testing {
namespace {

thread_local sqlite3* last_opened = nullptr;

int remember_connection(sqlite3* connection, const char** /*error*/, const sqlite3_api_routines* /*routines*/) {
  last_opened = connection;
  return SQLITE_OK;
}

// SQLite shows every new connection to an automatic extension, so the store needs no hook for tests.
fs::path watched_memory() {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // The store's own setting would come too late.
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(remember_connection));
  return ":memory:";
}

sqlite3* open_memory() {
  sqlite3* connection = nullptr;
  INVARIANT(sqlite3_open(":memory:", &connection) == SQLITE_OK);
  return connection;
}

void copy(sqlite3* from, sqlite3* to) {
  sqlite3_backup* backup = sqlite3_backup_init(to, "main", from, "main");
  INVARIANT(backup != nullptr && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  sqlite3_backup_finish(backup);
}

}  // namespace

FaultyStore::FaultyStore(std::function<bool()> fails)
    : Store(watched_memory()), fails_(std::move(fails)), cache_(last_opened), disk_(open_memory(), sqlite3_close) {
  copy(cache_, disk_.get());
}

void FaultyStore::sync() {
  copy(cache_, disk_.get());
  ++syncs_;
  has_changed_ |= !is_synced_;
  is_synced_ = true;
}

void FaultyStore::cut_power() {
  copy(disk_.get(), cache_);
  has_changed_ = true;
}

void FaultyStore::commit() {
  if (fails_()) throw store::StoreError("IO_ERROR", "a fault before the commit");
  Store::commit();
  is_synced_ = false;
  has_changed_ = true;
  if (fails_()) throw store::StoreError("IO_ERROR", "a fault after the commit");
}

}  // namespace rowcall::service::testing
