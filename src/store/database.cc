#include "store/database.h"

#include <memory>
#include <system_error>
#include <utility>

#include <sqlite3.h>

#include "base/error.h"

namespace rowcall::store {

Rows::Rows(Database& database, const char* sql)
    : database_(database), sql_(sql), statement_(std::exchange(database.idle_[sql], nullptr)) {
  if (statement_ != nullptr) return;
  const int status = sqlite3_prepare_v3(database.connection_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement_, nullptr);
  if (status != SQLITE_OK) database.fail(status);
}

Rows::Rows(Rows&& other) noexcept
    : database_(other.database_),
      sql_(other.sql_),
      statement_(std::exchange(other.statement_, nullptr)),
      bound_(other.bound_),
      column_(other.column_) {}

Rows::~Rows() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
  sqlite3_finalize(std::exchange(database_.idle_.find(sql_)->second, statement_));
}

bool Rows::next() {
  column_ = 0;
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.fail(status);
  return status == SQLITE_ROW;
}

void Rows::read_one(std::string& value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column_));
  value.assign(text == nullptr ? "" : text, sqlite3_column_bytes(statement_, column_));
  ++column_;
}

std::int64_t Rows::read_integer() { return sqlite3_column_int64(statement_, column_++); }

bool Rows::skip_null() {
  const bool is_null = sqlite3_column_type(statement_, column_) == SQLITE_NULL;
  column_ += is_null ? 1 : 0;
  return is_null;
}

void Rows::bind(std::string_view text) {
  const int status = sqlite3_bind_text64(statement_, ++bound_, text.empty() ? "" : text.data(), text.size(),
                                         SQLITE_TRANSIENT, SQLITE_UTF8);  // NOLINT(performance-no-int-to-ptr)
  if (status != SQLITE_OK) database_.fail(status);
}

void Rows::bind_integer(std::int64_t value) {
  if (const int status = sqlite3_bind_int64(statement_, ++bound_, value); status != SQLITE_OK) database_.fail(status);
}

Database::Database(fs::path file) : file_(std::move(file)) {
  // Counting would take a lock in every allocation.
  [[maybe_unused]] static const int once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  if (const int status = sqlite3_open_v2(file_.c_str(), &connection_, flags, nullptr); status != SQLITE_OK) {
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(connection_, sqlite3_close);
    fail(status);
  }
  // Otherwise a statement with a bound LIMIT is prepared again on every use.
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr);
  constexpr int busy_timeout_ms = 30'000;
  sqlite3_busy_timeout(connection_, busy_timeout_ms);
}

Database::~Database() {
  for (const auto& [sql, statement] : idle_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

void Database::run_script(const std::string& sql) {
  if (const int status = sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr); status != SQLITE_OK) {
    fail(status);
  }
}

void Database::copy_to(const fs::path& file) {
  const Database copy(file);
  sqlite3_backup* backup = sqlite3_backup_init(copy.connection_, "main", connection_, "main");
  if (backup == nullptr) copy.fail(sqlite3_errcode(copy.connection_));
  const int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (status != SQLITE_DONE) copy.fail(status);
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(connection_) == 0; }

void Database::leave_untouched() { sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr); }

std::int64_t Database::last_inserted_id() const { return sqlite3_last_insert_rowid(connection_); }

void Database::fail(int status) const {
  const Place place{file_.string()};
  std::string cause = sqlite3_errmsg(connection_);
  switch (status) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
      throw StoreError("STORE_DAMAGED", "the run store is damaged: " + cause, place,
                       "restore a backup, or move this file away to keep the tables and start a new history");
    case SQLITE_FULL:
      throw StoreError("DISK_FULL", "cannot write the run store: the disk is full", place, "free some space");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      if (const int number = sqlite3_system_errno(connection_)) cause += ": " + std::generic_category().message(number);
      throw StoreError("IO_ERROR", "cannot use the run store: " + cause, place,
                       "check that the home is writable and that its disk has space");
    default:
      throw StoreError("STORE_ERROR", "the run store failed: " + cause, place);
  }
}

}  // namespace rowcall::store
