// Writing the ledger. reading.cc reads it.
#include "warehouse/history/history.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/passwords.h"
#include "base/text.h"
#include "base/user.h"
#include "sql/plan/literals.h"
#include "sql/values/datetime.h"
#include "warehouse/stored_forms.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;

Value text(std::optional<std::string> given) { return given ? Value::of_text(*std::move(given)) : Value{}; }
Value number(std::optional<std::int64_t> given) { return given ? Value::of_integer(*given) : Value{}; }

const std::vector<sql::Field>& entry_columns() {
  static const std::vector<sql::Field> all{{"id", Kind::string},          {"version", Kind::int64},
                                           {"time", Kind::int64},         {"stamp", Kind::int64},
                                           {"storage", Kind::string},     {"definition", Kind::string},
                                           {"retired", Kind::string},     {"replaces_rows", Kind::boolean},
                                           {"added", Kind::int64},        {"removed", Kind::int64},
                                           {"is_expired", Kind::boolean}, {"is_undone", Kind::boolean},
                                           {"operation", Kind::string},   {"parameters", Kind::string},
                                           {"metrics", Kind::string},     {"is_blind_append", Kind::boolean},
                                           {"user_name", Kind::string},   {"user_metadata", Kind::string},
                                           {"job", Kind::string},         {"run_id", Kind::int64},
                                           {"task_key", Kind::string},    {"iteration", Kind::int64},
                                           {"empties", Kind::boolean}};
  return all;
}

std::int64_t total(const std::vector<std::size_t>& which, const Write& write) {
  return sql::Count{"", which}.value(write.figures);
}

Row entry_of(const sql::Commit& commit, const Write& write, std::int64_t version, std::int64_t time) {
  const sql::Object& table = *commit.after;
  std::string metrics = "{";
  for (const sql::Count& metric : commit.metrics) {
    fmt::format_to(std::back_inserter(metrics), R"({}"{}":"{}")", metrics.size() > 1 ? "," : "", metric.name,
                   metric.name == "executionTimeMs" ? write.time_taken : metric.value(write.figures));
  }
  const bool retires = commit.before && commit.before->storage != table.storage;
  const bool reads =
      commit.reads_table || !commit.removed.empty() || commit.operation == "MERGE" || commit.operation == "CLONE";
  const Origin& origin = write.origin;
  return {Value::of_text(table.id),
          number(version),
          number(time),
          number(write.stamp),
          Value::of_text(table.storage),
          commit.before != commit.after ? Value::of_text(stored_form(table)) : Value{},
          retires ? Value::of_text(commit.before->storage) : Value{},
          Value::of_boolean(commit.replaces_rows),
          number(total(commit.added, write)),
          number(total(commit.removed, write)),
          Value::of_boolean(false),
          Value::of_boolean(false),
          Value::of_text(commit.operation),
          Value::of_text(to_text(parameters_of(commit))),
          Value::of_text(metrics + "}"),
          Value::of_boolean(!reads),
          Value::of_text(write.origin.user.empty() ? user_name() : write.origin.user),
          text(commit.user_metadata ? commit.user_metadata : write.user_metadata),
          origin.job_run_id == 0 ? Value{} : Value::of_text(to_text(job_of(origin))),
          origin.job_run_id == 0 ? Value{} : number(origin.job_run_id),
          Value::of_text(origin.task_key),
          number(origin.iteration),
          Value::of_boolean(commit.empties)};
}

// One statement for each table.
void keep_removed_rows(Connection& connection, std::span<const Write* const> writes) {
  std::map<sql::ObjectPtr, std::vector<Row>> by_table;
  for (const Write* write : writes) {
    if (!write->removed_rows.empty())
      std::ranges::copy(write->removed_rows, std::back_inserter(by_table[write->plan.commits[0].after]));
  }
  for (auto& [table, rows] : by_table)
    append_rows(connection, sql::removed_storage(table->storage).c_str(), stored_columns(*table, true), std::move(rows),
                true);
}

void lower(std::atomic<std::int64_t>& time, std::int64_t to) { time = std::min(time.load(), to); }

}  // namespace

std::vector<sql::Field> stored_columns(const sql::Object& table, bool of_removed) {
  std::vector<sql::Field> columns;
  columns.reserve(table.columns.size() + 2);
  for (const sql::ColumnDefinition& column : table.columns)
    columns.push_back({sql::column_at(columns.size()), column.type});
  columns.push_back({"added", Kind::int64});
  if (of_removed) columns.push_back({"gone", Kind::int64});
  return columns;
}

bool is_empty(const sql::Commit& commit, const Write& write) {
  return commit.before == commit.after && (!commit.added.empty() || !commit.removed.empty()) &&
         total(commit.added, write) + total(commit.removed, write) == 0;
}

Json parameters_of(const sql::Commit& commit) {
  Json parameters = Json::object();
  for (const auto& [name, value] : commit.parameters) parameters[name] = value ? Json(*value) : Json();
  return parameters;
}

Json job_of(const Origin& origin) {
  constexpr std::size_t input_characters_max = 4096;
  if (origin.job_run_id == 0) return {};
  Json job{{"jobId", std::to_string(origin.job_id)},
           {"jobName", origin.job_name},
           {"jobRunId", std::to_string(origin.job_run_id)},
           {"runId", std::to_string(origin.run_id)},
           {"taskKey", origin.task_key}};
  if (origin.iteration)
    job.update({{"iteration", *origin.iteration},
                {"input", first_characters(without_url_passwords(origin.input), input_characters_max)}});
  return job;
}

void History::begin(Connection& connection) {
  std::vector<Row> entries;
  const std::string query = "SELECT definition FROM objects WHERE NOT EXISTS (FROM history)";
  for (const Row& row : connection.rows(query, {Kind::string})) {
    const sql::ObjectPtr table = read_object(row[0].text);
    if (table->kind != sql::ObjectKind::table) continue;
    connection.run(
        fmt::format("ALTER TABLE {0} ADD COLUMN added BIGINT DEFAULT 0; CREATE TABLE {1} AS SELECT *, 0::BIGINT AS "
                    "gone FROM {0} LIMIT 0",
                    table->storage, sql::removed_storage(table->storage)));
    entries.push_back(entry_of({nullptr, table, "CREATE TABLE"}, {sql::Plan(), Origin()}, 0, now_ms() * 1000));
  }
  append_rows(connection, "history", entry_columns(), std::move(entries));
}

// The clock may have been set back since the last stamp was given.
std::int64_t History::new_stamp() {
  std::call_once(has_read_stamps_, [&] {
    const std::int64_t stored =
        Connection(database_).rows("SELECT max(stamp) FROM history", {Kind::int64})[0][0].int64();
    last_stamp_ = std::max(stored, now_ms() * 1000);
  });
  return last_stamp_ += 2;
}

History::Latest History::latest(Connection& connection, const std::string& id) {
  if (const auto known = latest_.find(id); known != latest_.end()) return known->second;
  const std::string query = "SELECT max(version), max(time) FROM history WHERE id = " + sql::string_sql(id);
  const Row row = connection.rows(query, {Kind::int64, Kind::int64})[0];
  return latest_[id] = {row[0].int64(), row[1].int64()};
}

// A table that is renamed makes no version, but is news under its new name.
void History::note_arrivals(Connection& connection, const sql::Plan& plan) {
  for (const sql::ObjectPtr& saved : plan.commits.empty() ? plan.saved : std::vector<sql::ObjectPtr>{}) {
    if (saved->kind == sql::ObjectKind::table && !plan.redefined.contains(saved->path))
      changes_.add(connection, saved->path, latest(connection, saved->id).version, now_ms());
  }
}

void History::note_dropped(Connection& connection, const Write& write) {
  const sql::Plan& plan = write.plan;
  if (plan.dropped_tables.empty()) return;
  // On a full disk, dropping a table must help.
  const bool is_kept = !plan.purges && !database_.is_short_of_room();
  const std::int64_t now = now_micros();
  const auto entry = [&](const sql::ObjectPtr& table) {
    latest_.erase(table->id);
    return Row{Value::of_text(table->id),
               number(now),
               number(is_kept ? now + sql::dropped_table_retention : 0),
               Value::of_text(stored_form(*table)),
               Value::of_text(join(table->path, ".")),
               number(write.origin.job_run_id),
               Value::of_text(write.origin.task_key),
               number(write.origin.iteration)};
  };
  append_rows(connection, "dropped_tables",
              {{"id", Kind::string},
               {"time", Kind::int64},
               {"kept_until", Kind::int64},
               {"definition", Kind::string},
               {"name", Kind::string},
               {"run_id", Kind::int64},
               {"task_key", Kind::string},
               {"iteration", Kind::int64}},
              sql::mapped(plan.dropped_tables, entry));
}

void History::commit(Connection& connection, std::span<const Write* const> writes,
                     const std::function<void()>& commit) {
  keep_removed_rows(connection, writes);
  const std::scoped_lock lock(committing_);
  const std::int64_t now = now_ms() * 1000;
  std::map<std::string, Latest> made;
  std::vector<Row> entries;
  std::int64_t due = INT64_MAX;
  for (const Write* write : writes) {
    note_arrivals(connection, write->plan);
    note_dropped(connection, *write);
    if (!write->plan.dropped_tables.empty()) due = 0;
    for (const sql::Commit& each : write->plan.commits) {
      const sql::Object& table = *each.after;
      if (table.snapshot && write->version && !write->plan.redefined.contains(table.path))
        changes_.add(connection, table.path, *write->version, now / 1000);
      if (table.snapshot || is_empty(each, *write)) continue;
      const auto [last, is_first] = made.try_emplace(table.id);
      const Latest before = !is_first ? last->second : each.before ? latest(connection, table.id) : Latest{};
      last->second = {before.version + 1,
                      std::max(now, before.time + 1000)};  // Each version has a millisecond of its own.
      write->version = last->second.version;
      entries.push_back(entry_of(each, *write, last->second.version, last->second.time));
      if (!write->plan.redefined.contains(table.path))
        changes_.add(connection, table.path, last->second.version, last->second.time / 1000);
      if (!table.properties.empty())
        due =
            std::min(due, now + std::max(std::min(row_retention(table), log_retention(table)), sql::micros_per_second));
    }
  }
  append_rows(connection, "history", entry_columns(), std::move(entries));
  commit();
  for (const auto& [id, version] : made) latest_[id] = version;
  lower(prune_at_, due);
}

void History::prune_soon() { lower(prune_at_, now_micros() + sql::micros_per_minute); }

bool History::take_turn_to_prune() {
  if (prune_at_ > now_micros()) return false;
  const std::scoped_lock lock(committing_);
  const std::int64_t now = now_micros();
  if (prune_at_ > now) return false;
  prune_at_ = now + sql::micros_per_hour;
  return true;
}

}  // namespace rowcall::warehouse
