#include "warehouse/change_log.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"
#include "sql/plan/literals.h"

namespace rowcall::warehouse {
namespace {

using Versions = std::map<std::string, TableVersion>;

Versions read_versions(Connection& connection, std::int64_t& rows) {
  using enum sql::Kind;
  Versions versions;
  rows = 0;
  for (const Row& row : connection.rows("SELECT name, sum(commits)::BIGINT, max(time), count(*), arg_max(version, "
                                        "time) FROM table_changes GROUP BY name",
                                        {string, int64, int64, int64, int64})) {
    versions[row[0].text] = {row[1].int64(), row[2].int64(),
                             row[4].is_null ? std::nullopt : std::optional(row[4].int64())};
    rows += row[3].int64();
  }
  return versions;
}

void append(Connection& connection, const std::string& table, TableVersion added) {
  connection.run(fmt::format("INSERT INTO table_changes VALUES ({}, {}, {}, {})", sql::string_sql(table), added.commits,
                             added.time_ms, added.number ? std::to_string(*added.number) : "NULL"));
}

}  // namespace

void ChangeLog::load(Database& database) {
  const std::scoped_lock lock(mutex_);
  watched_.clear();
  for (const Row& row : Connection(database).rows("SELECT name FROM table_changes", {sql::Kind::string}))
    watched_.insert(row[0].text);
}

void ChangeLog::add(Connection& connection, const sql::Path& table, std::int64_t version, Millis time) {
  const std::string name = join(table, ".");
  if (const std::scoped_lock lock(mutex_); !watched_.contains(name)) return;
  append(connection, name, {1, time, version});
}

void ChangeLog::watch_only(Database& database, const std::set<std::string>& tables) {
  Connection connection(database);
  connection.begin();
  std::int64_t rows = 0;
  Versions folded = read_versions(connection, rows);
  connection.run("DELETE FROM table_changes");  // Rows that commit meanwhile are neither counted nor deleted.
  for (const std::string& table : tables) append(connection, table, folded[table]);
  connection.commit();
  const std::scoped_lock lock(mutex_);
  watched_ = tables;
}

Versions ChangeLog::versions(Database& database, std::int64_t& rows) {
  Connection connection(database);
  connection.begin();
  return read_versions(connection, rows);
}

}  // namespace rowcall::warehouse
