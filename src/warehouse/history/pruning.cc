#include "warehouse/history/pruning.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/plan/literals.h"
#include "warehouse/streams/checkpoint_files.h"

namespace rowcall::warehouse {
namespace {

using enum sql::Kind;

constexpr std::string_view holds_rows = "NOT is_expired AND (removed > 0 OR retired IS NOT NULL)";

void drop_storage(Connection& connection, const std::string& storage) {
  connection.run(fmt::format("DROP TABLE {}; DROP TABLE {}", storage, sql::removed_storage(storage)));
}

void free_rows(Connection& connection, const std::string& of_table, std::int64_t until) {
  const std::string expiring = fmt::format("{} AND {} AND time <= {}", of_table, holds_rows, until);
  for (const Row& row : connection.rows("SELECT DISTINCT storage FROM history WHERE " + expiring, {string})) {
    connection.run(fmt::format("DELETE FROM {} WHERE (gone & -2) IN (SELECT stamp FROM history WHERE {})",
                               sql::removed_storage(row[0].text), expiring));
  }
  for (const Row& row :
       connection.rows("SELECT retired FROM history WHERE retired IS NOT NULL AND " + expiring, {string}))
    drop_storage(connection, row[0].text);
  connection.run("UPDATE history SET is_expired = true WHERE " + expiring);
}

// The last version by then stays, since it was the table's at that time, and takes over the definition.
void forget_versions(Connection& connection, const std::string& of_table, std::int64_t until) {
  const std::int64_t first =
      connection
          .rows(fmt::format("SELECT max(version) FROM history WHERE {} AND time <= {}", of_table, until), {int64})[0][0]
          .int64();
  if (first == 0) return;
  connection.run(fmt::format(
      "UPDATE history SET definition = (SELECT arg_max(definition, version) FROM history WHERE {0} AND version < {1}) "
      "WHERE {0} AND version = {1} AND definition IS NULL; DELETE FROM history WHERE {0} AND version < {1};"
      "DELETE FROM transactions AS old WHERE {0} AND stamp NOT IN (SELECT stamp FROM history WHERE {0}) AND version < "
      "(SELECT max(version) FROM transactions WHERE {0} AND application = old.application AND stamp NOT IN (SELECT "
      "stamp FROM history WHERE {0}))",
      of_table, first));
}

// Whether the table is there and has not been dropped is only known under the locks.
class Pruner {
 public:
  Pruner(Storage& storage, const Storage::Lease& lease, const std::stop_token& stop, std::optional<Millis> patience)
      : storage_(storage), lease_(lease), stop_(stop), patience_(patience) {}

  void prune(const sql::Object& table, std::int64_t retention) {
    const std::int64_t now = now_micros();
    const std::int64_t log_until = now - log_retention(table);
    const std::string of_table = "id = " + sql::string_sql(table.id);
    transact(table.path, [&](Connection& connection) {
      // Versions that are committed together may be a little ahead of the clock.
      free_rows(connection, of_table, retention == 0 ? INT64_MAX : std::max(now - retention, log_until));
      forget_versions(connection, of_table, log_until);
    });
  }

  // `which` is a condition on the ledger of dropped tables.
  void purge(const std::string& which) {
    transact({".", "dropped"}, [&](Connection& connection) {
      const std::string of_tables = fmt::format("id IN (SELECT id FROM dropped_tables WHERE {})", which);
      const std::string query = fmt::format(
          "SELECT retired FROM history WHERE {0} AND retired IS NOT NULL AND NOT is_expired UNION "
          "SELECT arg_max(storage, version) FROM history WHERE {0} GROUP BY id",
          of_tables);
      for (const Row& row : connection.rows(query, {string})) drop_storage(connection, row[0].text);
      forget_checkpoints(connection, "split_part(owner, '/', 1)" + of_tables.substr(2));
      for (const char* ledger : {"history", "identities", "loaded_files", "transactions", "dropped_tables"})
        connection.run(fmt::format("DELETE FROM {} WHERE {}", ledger, of_tables));
    });
  }

  bool has_freed_room = false;

 private:
  void transact(const sql::Path& path, const std::function<void(Connection&)>& work) {
    const sql::Uses uses{
        {all_data, sql::Access::append}, {sql::history_lock, sql::Access::exclusive}, {path, sql::Access::append}};
    const Locks::Held held(storage_.locks, uses, stop_, patience_);
    std::shared_lock removing(storage_.removals, std::defer_lock);
    patience_ ? void(removing.try_lock()) : removing.lock();
    if (!removing) return lease_->history.prune_soon();
    Connection connection(lease_->database);
    connection.begin();
    work(connection);
    connection.commit();
    has_freed_room = true;
  }

  Storage& storage_;
  const Storage::Lease& lease_;
  const std::stop_token& stop_;
  std::optional<Millis> patience_;
};

}  // namespace

bool prune_expired(Storage& storage, const Storage::Lease& lease, const std::stop_token& stop) {
  constexpr Millis patience = 100;
  Pruner pruner(storage, lease, stop, patience);
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Error&) {
      lease->database.check_health();
      lease->history.prune_soon();
    }
  };
  attempt([&] {
    const std::int64_t now = now_micros();
    Connection connection(lease->database);
    // Each table that is kept slows the warehouse's opening, and some loops drop one for each row.
    const std::string expired = fmt::format(
        "kept_until <= {} OR id IN (SELECT id FROM dropped_tables QUALIFY dense_rank() OVER (ORDER BY time DESC) > 200 "
        "OR "
        "row_number() OVER (PARTITION BY name ORDER BY time DESC) > 10)",
        now);
    if (!connection.rows("SELECT id FROM dropped_tables WHERE " + expired, {string}).empty())
      attempt([&] { pruner.purge(expired); });

    // For each table, when its oldest kept rows were removed, and when its second version was made.
    std::map<std::string, Row> oldest;
    const std::string query = fmt::format(
        "SELECT id, min(time) FILTER ({}), min(time, 2)[2] FROM history GROUP BY id HAVING count(*) > 1 OR bool_or({})",
        holds_rows, holds_rows);
    for (Row& row : connection.rows(query, {string, int64, int64})) oldest[row[0].text] = row;
    for (const sql::ObjectPtr& table : lease->catalog.all()) {
      const auto found = oldest.find(table->id);
      if (found == oldest.end()) continue;
      const auto is_older = [&](std::size_t column, std::int64_t age) {
        return !found->second[column].is_null && found->second[column].int64() <= now - age;
      };
      if (is_older(1, row_retention(*table)) || is_older(2, log_retention(*table)))
        attempt([&] { pruner.prune(*table, row_retention(*table)); });
    }
  });
  return pruner.has_freed_room;
}

bool vacuum_tables(Storage& storage, const Storage::Lease& lease, const sql::Plan::Vacuum& vacuum,
                   const std::stop_token& stop) {
  Pruner pruner(storage, lease, stop, std::nullopt);
  for (const sql::ObjectPtr& table : vacuum.tables) {
    pruner.prune(*table, vacuum.retention);
    pruner.purge(fmt::format("id = {} AND time <= {}", sql::string_sql(table->id), now_micros() - vacuum.retention));
  }
  return pruner.has_freed_room;
}

}  // namespace rowcall::warehouse
