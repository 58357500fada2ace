#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "sql/plan.h"
#include "warehouse/duckdb/database.h"

namespace rowcall::warehouse {

// Every catalog, schema, table and view. They are rows of one DuckDB table, so that they change in the same
// transaction as the data, and are held in memory for planning.
class Directory final : sql::Catalog {
 public:
  struct Planned {
    sql::Plan plan;
    std::uint64_t version;
  };

  static void create(Connection& connection);
  // `built_in` objects are not stored.
  Directory(Database& database, const std::vector<sql::ObjectPtr>& built_in);

  Planned plan(const sql::Statement& statement, const sql::SessionState& session);
  // As Warehouse::objects.
  std::vector<sql::ObjectPtr> list(sql::Path path);
  // Waits for a change that is being committed.
  bool has_changed_since(std::uint64_t version);

  // Commits the connection's transaction, with the plan's changes to the directory.
  void commit(Connection& connection, const sql::Plan& plan);

 private:
  sql::ObjectPtr find(const sql::Path& path) const override;
  std::vector<sql::ObjectPtr> descendants(const sql::Path& path) const override;
  std::string new_storage() override;

  std::mutex committing_;
  std::shared_mutex mutex_;
  std::map<sql::Path, sql::ObjectPtr> objects_;
  std::uint64_t version_ = 0;  // Written under both mutexes.
  std::atomic<std::int64_t> last_storage_ = 0;
};

}  // namespace rowcall::warehouse
