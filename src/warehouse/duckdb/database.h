#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"
#include "sql/plan/printer.h"
#include "warehouse/duckdb/batch.h"
#include "warehouse/duckdb/database_files.h"
#include "warehouse/duckdb/handles.h"
#include "warehouse/duckdb/snapshots.h"
#include "warehouse/duckdb/task_threads.h"
#include "warehouse/session.h"

// DuckDB's SQL in, values out. Every call throws as `throw_failure` does.
namespace rowcall::warehouse {

class Result;

using DatabaseHandle = Handle<duckdb_database, duckdb_close>;
// One that never loads or downloads an extension. With no path, it is in memory. Past `memory_bytes` its queries spill
// to disk; by default that follows from the machine.
DatabaseHandle open_database(const char* path, std::optional<std::int64_t> memory_bytes = std::nullopt,
                             bool is_new = false);

// After a commit that fails, as on a full disk, DuckDB carries on, and its next commit can leave a log that never
// opens again. So from then on this database is broken: it ends the statements that are under way, writes nothing
// more, and must be opened anew.
class Database {
 public:
  explicit Database(const fs::path& file, std::optional<std::int64_t> memory_bytes = std::nullopt);
  // An empty one.
  static void create(const fs::path& file);

  Snapshots& snapshots() { return snapshots_; }

  bool is_broken() const { return is_broken_; }
  // After an error, finds out whether DuckDB has itself given up.
  void check_health();
  // So that it is opened anew, which gives back the room that a failed write took.
  void give_up(const Problem& cause);

  // How many bytes the files have gained since they were opened or last had a checkpoint.
  std::int64_t growth() const { return size() - settled_size_; }
  std::int64_t log_bytes() const { return files_.log_bytes(); }
  bool is_short_of_room() const { return files_.is_short_of_room(); }
  // Empties the log, and frees the space of deleted rows. It renumbers rows, so no writing may be under way.
  // DuckDB's automatic ones are off, since their failure would make a commit that took effect look failed.
  void checkpoint();
  // DuckDB uses freed blocks again, but gives back only those at its file's end. If enough are free, this writes all
  // the tables to a new file, and gives true. No other statement may be under way.
  bool copy_if_sparse(const fs::path& file);
  bool has_room_for(std::int64_t copy_bytes) const;
  std::int64_t size() const { return files_.bytes() + files_.log_bytes(); }
  // Commits take turns, so a large one does its waiting for the disk beforehand.
  void sync_ahead() const { files_.sync(); }

  // A copy has what was committed while `at_that_moment` ran. Until `copy_to` is done, there must be no checkpoint, and
  // no table may be dropped.
  std::int64_t mark_for_copy(const std::function<void()>& at_that_moment);
  void copy_to(const fs::path& folder, std::int64_t mark) const { files_.copy_to(folder, mark); }

 private:
  friend class Connection;

  // In bytes: of all its blocks, and of those that are free.
  std::pair<std::int64_t, std::int64_t> block_bytes();
  void break_off(Problem cause);

  DatabaseFiles files_;
  DatabaseHandle handle_;
  TaskThreads task_threads_{handle_.get()};
  bool is_attached_ = false;
  Snapshots snapshots_{*this};
  std::atomic<std::int64_t> settled_size_;
  std::atomic<bool> is_broken_ = false;
  std::stop_source breaking_;
  std::mutex committing_;
  // Guarded by `committing_`.
  Problem breakage_;
  bool is_log_new_ = true;
};

// A transaction that is open when the connection ends is rolled back.
class Connection {
 public:
  // Gives false once it wants no more rows.
  using RowTaker = std::function<bool(const Row&)>;

  explicit Connection(Database& database);

  // Gives the number of rows that it changed. A statement with arguments is prepared only once on this connection.
  std::int64_t run(const sql::Printed& statement, const std::stop_token& stop = {});
  // To these columns, or else to all.
  void append(const char* table, const Batch& rows, const std::vector<sql::Field>& columns = {});
  void begin() { run_prepared({"BEGIN"}); }
  void roll_back() { run_prepared({"ROLLBACK"}); }
  // The only way to make a change last: every write follows a BEGIN.
  void commit();
  // For our own small queries.
  std::vector<Row> rows(const sql::Printed& query, const std::vector<sql::Kind>& kinds,
                        const std::stop_token& stop = {});
  // Both compute rows only a little ahead of their use, and give whether they were all wanted.
  bool read(const sql::Printed& query, const std::vector<sql::Field>& columns, const RowTaker& take,
            const std::stop_token& stop = {});
  bool read_arrow(const sql::Printed& query, const std::vector<sql::Field>& columns, const ArrowSink& sink,
                  const bool& wants_more, const std::stop_token& stop);

  duckdb_connection get() const { return handle_.get(); }

 private:
  template <typename Work>
  auto interruptible(const std::stop_token& stop, Work work);

  std::int64_t run_prepared(const sql::Printed& statement);
  const Prepared& prepared(const sql::Printed& statement);
  void stream(const sql::Printed& query, Result& result);

  Database& database_;
  Handle<duckdb_connection, duckdb_disconnect> handle_;
  std::map<std::string, Prepared> prepared_;
};

std::vector<Column> public_columns(const std::vector<sql::Field>& columns);

}  // namespace rowcall::warehouse
