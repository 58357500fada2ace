#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "base/time.h"
#include "sql/plan/plan.h"
#include "warehouse/duckdb/database.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

// Counts the commits to the tables that triggers watch. Each adds a row in its own transaction, so that writers never
// conflict and no crash loses one. A table is watched for as long as it has a row.
class ChangeLog {
 public:
  void load(Database& database);

  // Inside the statement's transaction.
  void add(Connection& connection, const sql::Path& table, std::int64_t version, Millis time);
  // Also folds each table's rows into one. One thread at a time may call it.
  void watch_only(Database& database, const std::set<std::string>& tables);
  // `rows` receives the log's length.
  static std::map<std::string, TableVersion> versions(Database& database, std::int64_t& rows);

 private:
  std::mutex mutex_;
  std::set<std::string> watched_;
};

}  // namespace rowcall::warehouse
