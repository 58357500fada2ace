// RESTORE, UNDROP and VACUUM.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/definitions.h"
#include "sql/binder/descriptions.h"
#include "sql/binder/folders.h"
#include "sql/binder/privileges.h"
#include "sql/binder/staging.h"
#include "sql/binder/statements.h"
#include "sql/binder/streaming.h"
#include "sql/binder/versions.h"
#include "sql/setting_names.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {
namespace {

std::vector<HistoryReader::Dropped> dropped_tables(Binder& binder) {
  binder.is_for_one_run = true;
  HistoryReader* history = binder.catalog.history();
  if (history == nullptr) return {};
  std::vector<HistoryReader::Dropped> dropped = history->dropped();
  // Whoever makes a schema of an old name has no claim to the old one's tables.
  std::erase_if(dropped, [&](const HistoryReader::Dropped& each) {
    const auto& [table, time, by] = each;
    const ObjectPtr schema = binder.catalog.find({table->path[0], table->path[1]});
    return !binder.rights.actor.is_admin() && (!schema || schema->created_micros > time);
  });
  return dropped;
}

PrincipalId last_owner(const Binder& binder, const Object& table) {
  return security_of(binder.catalog, {dropped_folder, table.id}).owner;
}

bool is_key(const Constraint& constraint) { return constraint.form != Constraint::Form::check; }

void restore_files(Binder& binder, const Object& table, std::int64_t version) {
  const auto [whole, removed, restored] = table.snapshot->restore_files(version);
  Commit& commit = binder.plan.commits.back();
  commit.replaces_rows = true;
  commit.metrics = {{"tableSizeAfterRestore", {}, whole.bytes}, {"numOfFilesAfterRestore", {}, whole.files},
                    {"numRemovedFiles", {}, removed.files},     {"numRestoredFiles", {}, restored.files},
                    {"removedFilesSize", {}, removed.bytes},    {"restoredFilesSize", {}, restored.bytes}};
}

}  // namespace

void bind_statement(Binder& binder, const Restore& restore) {
  Target written = bind_target(binder, restore.table, {}, Access::exclusive);
  const Object& now = *written.table;
  check_is_not_refreshed(now, "RESTORE", restore.table.offset);
  // A masked column may have had another name.
  if (now.path.size() == 3 && security_of(binder.catalog, now.path).has_policies())
    need(binder, "MANAGE", now.path, restore.table.offset);
  check_may_change_rows(binder, now);
  const TableVersion version =
      bind_version(binder, written.table, restore.as_of, "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER");
  const bool is_time = restore.as_of.is_time;
  begin_commit(
      binder, written.table, "RESTORE",
      {{"version", is_time ? std::nullopt : std::optional(std::to_string(version.number))},
       {"timestamp",
        is_time ? std::optional(to_text(Value::of_integer(bind_time(binder, *restore.as_of.value)), Kind::timestamp))
                : std::nullopt}});

  // Keys belong to the catalog, and not to a version.
  Object table = *version.table;
  table.path = now.path;
  table.storage = now.storage;
  table.id = now.id;
  table.loads = now.loads;
  std::erase_if(table.constraints, is_key);
  if (fields_of(table.columns) == fields_of(now.columns)) {
    std::ranges::copy_if(now.constraints, std::back_inserter(table.constraints), is_key);
  } else {
    move_references(binder, now, {});
  }
  if (now.snapshot) {
    restore_files(binder, now, version.number);
  } else {
    // Only the rows that differ change, unless the others would have to move too.
    const bool stays = version.table->storage == now.storage && fields_of(table.columns) == fields_of(now.columns);
    stays ? remove_step(binder, written, is_stamped(written.added(), version.later_stamps))
          : leave_rows(binder, written);
    if (!stays) new_storage(binder, table);
    const BoundFrom source = as_source(binder, stays ? version.lost_rows : version.rows);
    add_step(binder, table, {exprs_of(source.columns), source.from});
    binder.plan.commits.back().empties = true;
  }

  const Target restored = as_target(binder, binder.save(std::move(table)), binder.new_relation());
  for (std::size_t i = 0; i < restored.columns.size(); ++i) {
    if (restored.table->columns[i].identity)
      sync_identity(binder, restored, restored.table->columns[i], restored.columns[i].expr);
  }
}

void bind_statement(Binder& binder, const Undrop& undrop) {
  const Path wanted = undrop.id.empty() ? binder.path(undrop.table, ObjectKind::table) : Path{};
  const std::vector<HistoryReader::Dropped> dropped = dropped_tables(binder);
  const auto found = std::ranges::find_if(dropped, [&](const HistoryReader::Dropped& each) {
    return each.table->path == wanted || equals_ignoring_case(public_id(*each.table), undrop.id);
  });
  if (found == dropped.end()) {
    throw Fault(binder.offset, "TABLE_OR_VIEW_NOT_FOUND",
                fmt::format("No table {} was dropped in the last seven days and is still kept.",
                            wanted.empty() ? "with that id" : quoted_name(wanted)),
                "SHOW TABLES DROPPED lists those that are.");
  }
  Object table = *found->table;
  if (!binder.rights.actor.is(last_owner(binder, table)))
    need(binder, "MANAGE", {table.path[0], table.path[1]}, binder.offset);
  binder.former_path = table.path;
  binder.require({table.path[0], table.path[1]}, Access::read, binder.offset);
  if (binder.use(table.path, Access::exclusive)) {
    throw Fault(binder.offset, "TABLE_OR_VIEW_ALREADY_EXISTS",
                fmt::format("{} already exists.", quoted_name(table.path)), "Rename that one first.");
  }
  binder.plan.uses[history_lock] = Access::exclusive;
  binder.plan.redefined.insert(table.path);
  logical::Select entry = ledger_rows("dropped_tables", table.id);
  entry.outputs = {int_literal(1)};
  refuse_rows(binder, {.where = native(0, Kind::boolean, "NOT EXISTS ?", {subquery(node(entry, 0))})},
              "TABLE_OR_VIEW_NOT_FOUND", fmt::format("{} is no longer kept.", quoted_name(table.path)));
  clear_ledger(binder, "dropped_tables", table.id);
  std::erase_if(table.constraints, is_key);  // As on Databricks.
  binder.save(std::move(table));
}

void show_dropped_tables(Binder& binder, const Path& schema) {
  const Actor& actor = binder.rights.actor;
  const bool sees_all = holds(binder.catalog, actor, {"MANAGE", schema});
  Rows rows;
  for (const auto& [table, time, by] : dropped_tables(binder)) {
    if (table->path[0] != schema[0] || table->path[1] != schema[1]) continue;
    const PrincipalId owner = last_owner(binder, *table);
    if (!sees_all && !actor.is(owner)) continue;
    const std::string name = actor.team->name_of(owner);
    const auto text_of = [](std::int64_t micros) { return iso_timestamp_text(micros) + "Z"; };
    rows.push_back(
        mapped(std::vector<std::optional<std::string>>{schema[0], schema[1], table->path[2], public_id(*table),
                                                       "MANAGED", text_of(time), text_of(table->created_micros),
                                                       text_of(table->altered_micros), name, name, table->comment},
               text_value));
  }
  give_rows(
      binder,
      text_columns(
          "catalogName schemaName tableName tableId tableType deletedAt createdAt updatedAt createdBy owner comment"),
      std::move(rows));
}

void bind_statement(Binder& binder, const Vacuum& vacuum) {
  Plan::Vacuum wanted;
  const Path path = binder.path(vacuum.table, ObjectKind::table);
  if (!binder.temporary_view(vacuum.table) && !binder.catalog.find(path)) {
    for (const HistoryReader::Dropped& each : dropped_tables(binder)) {
      if (each.table->path == path) wanted.tables.push_back(each.table);
    }
    if (!wanted.tables.empty()) need(binder, "MANAGE", {path[0], path[1]}, binder.offset);
  }
  const ObjectPtr table = wanted.tables.empty() ? binder.guarded_table(vacuum.table, Access::append) : nullptr;
  if (table && !table->id.empty()) wanted.tables = {table};
  const bool is_in_folder = table && table->snapshot;
  const std::int64_t usual = table ? row_retention(*table) : dropped_table_retention;
  constexpr double hours_max = 1e6;
  wanted.retention =
      vacuum.hours ? static_cast<std::int64_t>(std::min(*vacuum.hours, hours_max) * micros_per_hour) : usual;
  const bool is_checked = is_setting_on(binder, setting_names::retention_check, true);
  if (is_checked && wanted.retention < usual) {
    throw Fault(binder.offset, "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT",
                fmt::format("{} keeps its earlier rows for {} hours, and this would free them sooner.",
                            quoted_name(table ? table->path : path), usual / micros_per_hour),
                fmt::format("If that is meant, first SET {} = false.", setting_names::retention_check));
  }
  std::vector<std::string> unused = is_in_folder ? table->snapshot->unused_files(wanted.retention) : Path{};
  if (vacuum.is_dry_run) {
    if (!is_in_folder) binder.plan.notes.emplace_back("A managed table has no files for VACUUM to list");
    give_rows(binder, text_columns("path"), mapped(unused, [&](const std::string& file) {
                return std::vector{Value::of_text(table->location + "/" + file)};
              }));
    return;
  }
  if (table && !wanted.tables.empty()) {
    Commit::Parameters parameters{{"retentionCheckEnabled", is_checked ? "true" : "false"},
                                  {"defaultRetentionMillis", std::to_string(usual / 1000)}};
    if (vacuum.hours) parameters["specifiedRetentionMillis"] = std::to_string(wanted.retention / 1000);
    begin_commit(binder, table, "VACUUM START", std::move(parameters)).unused_files = std::move(unused);
    begin_commit(binder, table, "VACUUM END", {{"status", "COMPLETED"}});
    binder.plan.redefined.insert(path);
  }
  if (is_in_folder)
    return void(binder.use(table->snapshot->lock(), Access::exclusive));  // Files of appends are not yet in the log.
  binder.plan.vacuum = std::move(wanted);
}

}  // namespace rowcall::sql
