// What planning asks of the ledger.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/plan/literals.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/history/history.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {

using enum sql::Kind;
using sql::string_sql;

namespace {

// The row ends with a run's id, a task's key and an iteration.
sql::RunPart writer_of(const Row& row) {
  return {row.rbegin()[2].int64(), row.rbegin()[1].text,
          row.back().is_null ? std::nullopt : std::optional(row.back().int64())};
}

// Of a write's parameters, which have its condition.
bool names_only_partitions(const std::string& parameters, const std::vector<History::Epoch>& epochs) {
  if (epochs.empty() || epochs[0].table->partition_columns.empty()) return false;
  const sql::Object& table = *epochs[0].table;
  const Json conditions = Json::parse(parse_json(parameters).value("predicate", "[]"), nullptr, false);
  const std::string condition = conditions.size() == 1 && conditions.is_array() ? conditions[0] : "";
  sql::Lexer lexer(condition);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    const auto is_it = [&](const std::string& name) {
      return token.kind != sql::TokenKind::string && equals_ignoring_case(name, name_value(token));
    };
    if (std::ranges::any_of(table.columns, is_it, &sql::ColumnDefinition::name) &&
        std::ranges::none_of(table.partition_columns, is_it))
      return false;
  }
  return true;
}

}  // namespace

History::Span History::span(const std::string& id) {
  const Row row = Connection(database_).rows(
      "SELECT min(version), max(version), min(time), max(time), max(if(is_expired, version, -1)) FROM history WHERE id "
      "= " +
          string_sql(id),
      {int64, int64, int64, int64, int64})[0];
  return {row[0].int64(), row[1].int64(), row[2].int64(), row[3].int64(), row[4].int64()};
}

// Delta copies the rest of a file that loses rows, unless a whole partition or table goes.
std::vector<History::Change> History::changes_in(const std::string& id, std::int64_t first, std::int64_t last) {
  const std::string query = fmt::format(
      "SELECT version, stamp, added > 0, removed > 0, empties, operation = 'DELETE', parameters FROM history WHERE id "
      "= {} AND version BETWEEN {} AND {} ORDER BY version",
      string_sql(id), first, last);
  return sql::mapped(
      Connection(database_).rows(query, {int64, int64, boolean, boolean, boolean, boolean, string}),
      [&](const Row& row) {
        const auto is = [&](std::size_t column) { return row[column].integer != 0; };
        Change change{row[0].int64(), is(2) ? Change::Kind::appends : Change::Kind::none, row[1].int64()};
        if (!is(3)) return change;
        const auto chooses_partitions = [&] {
          return names_only_partitions(row[6].text, epochs(id, change.version, change.version));
        };
        change.kind =
            !is(2) && (is(4) || (is(5) && chooses_partitions())) ? Change::Kind::deletes : Change::Kind::rewrites;
        return change;
      });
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

bool History::was_made_by(const std::string& id, const std::vector<sql::RunPart>& parts) {
  const std::string query =
      "SELECT run_id, task_key, iteration FROM history WHERE version = 0 AND id = " + string_sql(id);
  const std::vector<Row> made = Connection(database_).rows(query, {int64, string, int64});
  return !made.empty() &&
         std::ranges::any_of(parts, [&](const sql::RunPart& part) { return part.holds(writer_of(made[0])); });
}

// An overwrite of a part would have met the rows that a write added there, unless that added none.
std::optional<std::int64_t> History::later_overwrite(const std::string& id, const Stamps& stamps) {
  const std::string query = fmt::format(
      R"(SELECT version, removed > 0, added = 0, empties, contains(parameters, '"mode":"Overwrite"') FROM history )"
      "WHERE id = {} AND version >= {} AND NOT is_undone ORDER BY version",
      string_sql(id), stamps.begin()->first);
  bool has_removed = false;
  bool has_only_removed = false;
  for (const Row& row : Connection(database_).rows(query, {int64, boolean, boolean, boolean, boolean})) {
    const auto is = [&](std::size_t column) { return row[column].integer != 0; };
    if (stamps.contains(row[0].int64())) {
      has_removed |= is(1);
      has_only_removed |= is(1) && is(2);
    } else if ((has_removed && is(3)) || (has_only_removed && is(4))) {
      return row[0].int64();
    }
  }
  return std::nullopt;
}

std::vector<History::Dropped> History::dropped() {
  const std::string query = fmt::format(
      "SELECT definition, time, run_id, task_key, iteration FROM dropped_tables WHERE kept_until > {} ORDER BY time "
      "DESC",
      now_micros());
  return sql::mapped(Connection(database_).rows(query, {string, int64, int64, string, int64}),
                     [](const Row& row) { return Dropped{read_object(row[0].text), row[1].int64(), writer_of(row)}; });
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
      if (each->second->holds(writer_of(row))) writes[row[0].text][row[1].int64()] = row[2].int64();
    }
  }
  return writes;
}

}  // namespace rowcall::warehouse
