// What planning asks of the ledger.
#include <fmt/format.h>

#include "base/text.h"
#include "sql/plan/literals.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/history/history.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {

using enum sql::Kind;
using sql::string_sql;

History::Span History::span(const std::string& id) {
  const Row row = Connection(database_).rows(
      "SELECT min(version), max(version), min(time), max(time), max(if(is_expired, version, -1)) FROM history WHERE id "
      "= " +
          string_sql(id),
      {int64, int64, int64, int64, int64})[0];
  return {row[0].int64(), row[1].int64(), row[2].int64(), row[3].int64(), row[4].int64()};
}

std::int64_t History::version_at(const std::string& id, std::int64_t time) {
  const std::string query =
      fmt::format("SELECT coalesce(max(version), -1) FROM history WHERE id = {} AND time <= {}", string_sql(id), time);
  return Connection(database_).rows(query, {int64})[0][0].int64();
}

std::vector<History::Epoch> History::epochs(const std::string& id, std::int64_t first, std::int64_t last) {
  const std::string query = fmt::format(
      "SELECT version, definition, replaces_rows FROM history WHERE {0} AND version BETWEEN "
      "(SELECT coalesce(max(version), 0) FROM history WHERE {0} AND version <= {1}) AND {2} ORDER BY version",
      "definition IS NOT NULL AND id = " + string_sql(id), first, last);
  return sql::mapped(Connection(database_).rows(query, {int64, string, boolean}), [](const Row& row) {
    return Epoch{row[0].int64(), read_object(row[1].text), row[2].integer != 0};
  });
}

std::int64_t History::row_count(const sql::Object& table) try {
  return Connection(database_).rows("SELECT count(*) FROM " + table.storage, {int64})[0][0].int64();
} catch (const Error& error) {
  if (error.problem().code != table_vanished) throw;
  return 0;  // The statement is making it, or will be planned again.
}

std::optional<std::int64_t> History::transaction(const std::string& id, const std::string& application) {
  const std::string query = fmt::format("SELECT max(version) FROM transactions WHERE id = {} AND application = {}",
                                        string_sql(id), string_sql(application));
  const sql::Value version = Connection(database_).rows(query, {int64})[0][0];
  return version.is_null ? std::nullopt : std::optional(version.int64());
}

std::vector<History::Dropped> History::dropped() {
  const std::string query =
      fmt::format("SELECT definition, time FROM dropped_tables WHERE kept_until > {} ORDER BY time DESC", now_micros());
  return sql::mapped(Connection(database_).rows(query, {string, int64}),
                     [](const Row& row) { return Dropped{read_object(row[0].text), row[1].int64()}; });
}

std::map<std::string, History::Stamps> History::writes_of(const std::vector<sql::RunPart>& parts) {
  std::multimap<std::int64_t, const sql::RunPart*> by_run;
  for (const sql::RunPart& part : parts) by_run.emplace(part.run_id, &part);
  const std::string query = fmt::format(
      "SELECT id, version, stamp, run_id, task_key, iteration FROM history WHERE run_id BETWEEN {} AND {} AND added + "
      "removed > 0 AND NOT is_undone",
      by_run.begin()->first, by_run.rbegin()->first);
  std::map<std::string, Stamps> writes;
  for (const Row& row : Connection(database_).rows(query, {string, int64, int64, int64, string, int64})) {
    for (auto [each, end] = by_run.equal_range(row[3].int64()); each != end; ++each) {
      const auto& [run_id, task_key, iteration] = *each->second;
      if (task_key.value_or(row[4].text) == row[4].text &&
          (!iteration || (!row[5].is_null && iteration == row[5].int64())))
        writes[row[0].text][row[1].int64()] = row[2].int64();
    }
  }
  return writes;
}

}  // namespace rowcall::warehouse
