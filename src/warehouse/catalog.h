#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "sql/plan/plan.h"
#include "warehouse/duckdb/database.h"

namespace rowcall::warehouse {

// Every catalog, schema, table, view, function and volume. They are rows of one DuckDB table, so that they change in
// the same transaction as the data, and are held in memory for planning.
class Catalog {
 public:
  // Keeps the objects as they are.
  struct Reading {
    std::shared_lock<std::shared_mutex> lock;
    std::uint64_t version;
  };

  static void add_defaults(Connection& connection);
  // `built_in` objects are not stored.
  Catalog(Database& database, const std::vector<sql::ObjectPtr>& built_in);

  Reading read();
  // These two are as in sql::Catalog, and need a Reading.
  sql::ObjectPtr find(const sql::Path& path) const;
  std::vector<sql::ObjectPtr> descendants(const sql::Path& path) const;
  std::string new_storage();
  std::vector<sql::ObjectPtr> all();
  // As Warehouse::objects.
  std::vector<sql::ObjectPtr> list(sql::Path path);
  // Waits for a change that is being committed.
  bool has_changed_since(std::uint64_t version);

  // Commits the connection's transaction, with the plan's changes to the catalog.
  void commit(Connection& connection, const sql::Plan& plan);

 private:
  std::mutex committing_;
  std::shared_mutex mutex_;
  std::map<sql::Path, sql::ObjectPtr> objects_;
  std::uint64_t version_ = 0;  // Written under both mutexes.
  // It starts from the clock, so that the id of a table that was dropped never comes again.
  std::atomic<std::int64_t> last_storage_;
};

}  // namespace rowcall::warehouse
