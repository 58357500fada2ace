#include "sql/binder/commits.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "sql/binder/expressions.h"
#include "sql/binder/staging.h"
#include "sql/binder/table_properties.h"
#include "sql/delta_snapshot.h"
#include "sql/setting_names.h"

namespace rowcall::sql {
namespace {

// Delta's, by operation.
std::string_view metric_names(std::string_view operation, bool removes) {
  if (operation == "UPDATE" || operation == "DELETE") {
    return operation == "UPDATE"
               ? "numUpdatedRows numCopiedRows numAddedFiles numRemovedFiles numAddedBytes numRemovedBytes "
                 "numAddedChangeFiles numDeletionVectorsAdded numDeletionVectorsRemoved numDeletionVectorsUpdated "
                 "executionTimeMs scanTimeMs rewriteTimeMs"
               : "numDeletedRows numCopiedRows numAddedFiles numRemovedFiles numAddedBytes numRemovedBytes "
                 "numAddedChangeFiles numDeletionVectorsAdded numDeletionVectorsRemoved numDeletionVectorsUpdated "
                 "executionTimeMs scanTimeMs rewriteTimeMs";
  }
  if (operation == "MERGE") {
    return "numOutputRows numTargetRowsCopied numTargetFilesAdded numTargetFilesRemoved numTargetBytesAdded "
           "numTargetBytesRemoved numTargetChangeFilesAdded numTargetDeletionVectorsAdded "
           "numTargetDeletionVectorsRemoved numTargetDeletionVectorsUpdated executionTimeMs scanTimeMs rewriteTimeMs "
           "materializeSourceTimeMs";
  }
  if (operation == "TRUNCATE") return "numRemovedFiles executionTimeMs";
  if (operation == "RESTORE")
    return "tableSizeAfterRestore numOfFilesAfterRestore numRemovedFiles numRestoredFiles removedFilesSize "
           "restoredFilesSize";
  if (operation == "CLONE")
    return "sourceTableSize sourceNumOfFiles numRemovedFiles numCopiedFiles removedFilesSize copiedFilesSize";
  if (operation == "OPTIMIZE") return "numAddedFiles numRemovedFiles numAddedBytes numRemovedBytes";
  if (operation == "STREAMING UPDATE") return "numRemovedFiles numOutputRows numOutputBytes numAddedFiles";
  if (operation == "UNDO") return "numOutputRows numDeletedRows executionTimeMs";
  if (operation != "WRITE" && operation != "COPY INTO" && !operation.ends_with("AS SELECT")) return "";
  return removes ? "numOutputRows numOutputBytes numFiles numRemovedFiles numRemovedBytes"
                 : "numOutputRows numOutputBytes numFiles";
}

// There are no files. What a write adds counts as one, and so does what it removes.
Count metric(const Commit& commit, const std::string& name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  if (name == "numOutputRows" || name == "numUpdatedRows") return {name, commit.added};
  if (name == "numDeletedRows") return {name, commit.removed};
  const std::vector<std::size_t>& rows = has("emoved") ? commit.removed : commit.added;
  if (has("Bytes") || has("Size")) return {.name = name, .figures = rows, .factor = nominal_width(*commit.after)};
  if (has("Files") && !has("Change")) return {.name = name, .figures = rows, .most = 1};
  return {name};
}

std::int64_t width_of(const Type& type) {
  if (type.kind() <= Kind::int64)
    return type.is_integral() ? 1 << (static_cast<int>(type.kind()) - static_cast<int>(Kind::int8)) : 1;
  if (!type.is_nested()) return type.is(Kind::string) || type.is(Kind::binary) || type.is(Kind::variant) ? 20 : 8;
  std::int64_t bytes = 0;
  for (const Field& field : type.fields()) bytes += width_of(field.type);
  return bytes;
}

// A condition that chooses the same rows when it is tested again.
BoundPtr settled(Binder& binder, const Target& written, const BoundPtr& where) {
  if (!where || (!where->is_volatile && !has_subquery(where) && !binder.has_provider)) return where;
  const std::string name = binder.old_storage.emplace_back(fmt::format("chosen{}", binder.new_relation()));
  binder.step(logical::Stage{name, node(logical::Select{{written.row_id()}, written.scan(), where}, binder.offset)});
  const logical::Select chosen{{column(0, 0, {"id", Kind::int64})}, node(logical::NamedRows{name, 0}, 0)};
  return native(binder.offset, Kind::boolean, "? IN ?", {written.row_id(), subquery(node(chosen, 0))});
}

std::size_t keep_chosen(Binder& binder, const Target& written, const BoundPtr& where, bool updates) {
  return keep_removed(binder, *written.table,
                      {.outputs = exprs_of(written.columns),
                       .from = written.scan(),
                       .where = where,
                       .internal_outputs = {{"added", written.added()}, {"gone", stamp(updates)}}});
}

// A stream's only other write makes its table.
void name_as_streams(const Properties& options, Commit& commit) {
  if (!options.contains("txnVersion")) return void(commit.operation = "CREATE TABLE");
  commit.operation = "STREAMING UPDATE";
  commit.parameters = {{"outputMode", options.contains("complete") ? "Complete" : "Append"},
                       {"queryId", options.at("queryId")},
                       {"epochId", options.at("txnVersion")}};
}

// Gives false if the application has made this write before.
bool note_transaction(Binder& binder, Commit& commit) {
  const auto given = [&](std::string_view option, std::string_view setting) -> std::optional<std::string> {
    if (const auto found = binder.write_options.find(std::string(option)); found != binder.write_options.end())
      return found->second;
    const auto found = binder.session.settings.find(std::string(setting));
    return found == binder.session.settings.end() || found->second.empty() ? std::nullopt
                                                                           : std::optional(found->second);
  };
  const auto application = given("txnAppId", setting_names::transaction_application);
  const auto text = given("txnVersion", setting_names::transaction_version);
  if ((!application && !text) || (commit.added.empty() && commit.removed.empty())) return true;
  const auto version = parse_integer(text.value_or(""));
  if (!application || !version || *version < 0) {
    throw Fault(binder.offset, "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
                "txnAppId and txnVersion go together, and txnVersion is a whole number from 0.");
  }
  if (!binder.write_options.contains("txnVersion") && is_setting_on(binder, setting_names::transaction_reset)) {
    binder.plan.change_session = [](SessionState& session, const auto&) {
      session.settings.erase(std::string(setting_names::transaction_version));
    };
  }
  const Object& table = *commit.after;
  binder.use(table.path, Access::exclusive);
  if (commit.before &&
      versions_of(binder, *commit.before, binder.offset).transaction(table.id, *application) >= version)
    return false;
  if (table.snapshot) {
    commit.transaction = {*application, *version};
    binder.use(table.snapshot->lock(), Access::exclusive);
    return true;
  }
  const logical::Select entry{{string_literal(table.id), string_literal(*application),
                               literal(Kind::int64, Value::of_integer(*version)), stamp()}};
  binder.step(logical::Insert{"transactions", node(entry, 0)});
  commit.after = binder.save(table);  // So that a write which was planned before this one is planned again.
  return true;
}

}  // namespace

Commit& begin_commit(Binder& binder, const ObjectPtr& table, std::string operation, Commit::Parameters parameters) {
  return binder.plan.commits.emplace_back(Commit{table, table, std::move(operation), std::move(parameters)});
}

void finish_commits(Binder& binder) {
  Plan& plan = binder.plan;
  for (Commit& commit : plan.commits) {
    if (commit.after && commit.after->snapshot) {
      commit.after->snapshot->check(commit);
      if (commit.before != commit.after) binder.use(commit.after->snapshot->lock(), Access::exclusive);
    } else {
      // A new table is saved last.
      const auto saved =
          commit.before ? std::ranges::find(plan.saved, commit.before->id, &Object::id) : plan.saved.end() - 1;
      if (saved != plan.saved.end()) commit.after = *saved;
    }
    if (commit.before) std::erase(binder.old_tables, commit.before->storage);
    if (is_streams_write(binder)) name_as_streams(binder.write_options, commit);
    const std::string_view names = metric_names(commit.operation, !commit.removed.empty());
    if (commit.parameters.contains("mode") && commit.parameters.contains("predicate"))
      commit.metrics = {{"numDeletedRows", commit.removed}, {"numCopiedRows"}};
    const bool has_own = commit.operation == "RESTORE" && !commit.metrics.empty();
    for (const std::string& name : names.empty() || has_own ? Path{} : split(names, ' '))
      commit.metrics.push_back(metric(commit, name));
    if (const auto given = binder.write_options.find("userMetadata"); given != binder.write_options.end())
      commit.user_metadata = given->second;
  }
  if (plan.commits.size() == 1 && plan.commits[0].operation == "RESTORE") {
    if (Commit& commit = plan.commits[0]; !commit.after->snapshot) {
      const std::size_t rows =
          binder.count({{native(0, Kind::int64, "count(*)", {})}, node(logical::Scan{commit.after, 0}, 0)});
      commit.metrics[0].figures = commit.metrics[1].figures = {rows};
    }
    plan.counts = plan.commits[0].metrics;
    constexpr std::array names{"table_size_after_restore", "num_of_files_after_restore", "num_removed_files",
                               "num_restored_files",       "removed_files_size",         "restored_files_size"};
    for (std::size_t i = 0; i < names.size(); ++i) plan.counts[i].name = names.at(i);
  }
  for (const std::string& storage : binder.old_tables)
    binder.old_storage.insert(binder.old_storage.end(), {storage, removed_storage(storage)});
  if (plan.commits.size() != 1 || note_transaction(binder, plan.commits[0])) return;
  binder.old_storage.clear();
  binder.is_for_one_run = true;
  plan = {.counts = mapped(plan.counts, [](const Count& count) { return Count{count.name}; }),
          .change_session = plan.change_session};
}

std::string condition_text(Binder& binder, const Expression& condition) {
  constexpr std::size_t characters_max = 4096;
  const Temporarily named(binder.names_markers, true);
  return std::string(first_characters(display(binder, condition), characters_max));
}

std::string predicate_text(Binder& binder, const ExpressionPtr& condition) {
  return list_text(condition ? Path{condition_text(binder, *condition)} : Path{});
}

std::string list_text(const std::vector<std::string>& names) { return rowcall::to_text(Json(names)); }

Commit::Parameters definition_parameters(const Object& table) {
  return {{"partitionBy", list_text(table.partition_columns)},
          {"clusterBy", list_text(table.cluster_columns)},
          {"description", table.comment},
          {"isManaged", table.snapshot ? "false" : "true"},
          {"properties", rowcall::to_text(Json(table.properties))}};
}

VersionReader& versions_of(Binder& binder, const Object& table, Offset offset) {
  if (table.snapshot) return *table.snapshot;
  return history_of(binder, table, offset);
}

HistoryReader& history_of(Binder& binder, const Object& table, Offset offset) {
  if (binder.catalog.history() != nullptr && table.kind == ObjectKind::table && !table.id.empty()) {
    binder.is_for_one_run = true;
    return *binder.catalog.history();
  }
  throw Fault(offset, "UNSUPPORTED_FEATURE.TIME_TRAVEL",
              fmt::format("{} has no history. Only a Delta table has one.", quoted_name(table.path)));
}

bool is_setting_on(const Binder& binder, std::string_view key, bool otherwise) {
  const auto found = binder.session.settings.find(std::string(key));
  return found == binder.session.settings.end() ? otherwise : equals_ignoring_case(trim(found->second), "true");
}

std::string public_id(const Object& table) {
  if (!table.location.empty()) return table.id;
  const std::string hex = fmt::format("{:016x}{:016x}", stable_hash(table.id), stable_hash(table.id + table.id));
  return fmt::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20));
}

std::int64_t nominal_width(const Object& table) {
  return width_of(Type::nested(Kind::structure, fields_of(table.columns)));
}

BoundPtr stamp(bool updates) {
  const BoundPtr even = native(0, Kind::int64, "stamp", {}, nullptr, Nulls::propagate, Operator::stamp);
  return updates ? native(0, Kind::int64, "? + 1", {even}) : even;
}

BoundPtr is_stamped(const BoundPtr& stored, const NodePtr& stamps) {
  return native(0, Kind::boolean, "((? & -2) IN ?)", {stored, subquery(stamps)});
}

logical::Select stored_rows(const Object& table, const std::string& storage, BoundPtr where) {
  return {exprs_of(bindings_of(fields_of(table.columns), 0, {}, 0)), node(logical::NamedRows{storage, 0}, 0),
          std::move(where)};
}

void new_storage(Binder& binder, Object& table) {
  if (table.snapshot) return;
  if (!table.storage.empty()) binder.old_tables.push_back(table.storage);
  table.storage = binder.catalog.new_storage();
  binder.step(logical::AddColumns{table.storage, table.columns});
}

bool is_large(Binder& binder, const Object& table) {
  constexpr std::int64_t copied_rows_max = 20'000;  // Each retired storage slows the warehouse's opening a little.
  binder.is_for_one_run = true;
  if (table.snapshot) return true;
  HistoryReader* history = binder.catalog.history();
  return history != nullptr && history->row_count(table) > copied_rows_max;
}

void make_changes(Binder& binder, const Object& table) {
  if (table.snapshot && !std::exchange(binder.plan.commits.back().has_changes, true))
    binder.step(logical::AddColumns{folder_changes, table.columns, 0, true});
}

std::size_t keep_removed(Binder& binder, const Object& table, logical::Select rows) {
  make_changes(binder, table);
  if (table.snapshot && !is_on(table, "delta.enableChangeDataFeed")) rows.outputs.clear();  // Their ids are enough.
  const std::size_t kept =
      binder.step(logical::Insert{removed_storage(table.storage), node(std::move(rows), binder.offset), true});
  return binder.plan.commits.back().removed.emplace_back(kept);
}

std::size_t add_step(Binder& binder, const Object& table, logical::Select rows, bool updates) {
  make_changes(binder, table);
  rows.internal_outputs = {{"added", stamp(updates)}};
  const std::size_t added = binder.step(logical::Insert{table.storage, node(std::move(rows), binder.offset), true});
  return binder.plan.commits.back().added.emplace_back(added);
}

std::size_t leave_rows(Binder& binder, const Target& written) {
  Commit& commit = binder.plan.commits.back();
  commit.replaces_rows = commit.empties = true;
  return commit.removed.emplace_back(binder.count({{native(0, Kind::int64, "count(*)", {})}, written.scan()}));
}

std::size_t remove_step(Binder& binder, Target& written, const BoundPtr& where) {
  binder.plan.commits.back().empties |= !where;
  if (!where && is_large(binder, *written.table)) {
    const std::size_t left = leave_rows(binder, written);
    if (written.table->snapshot) return left;
    Object table = *written.table;
    new_storage(binder, table);
    written.table = binder.save(std::move(table));
    return left;
  }
  if (written.table->snapshot) return keep_chosen(binder, written, where, false);
  const BoundPtr chosen = settled(binder, written, where);
  keep_chosen(binder, written, chosen, false);
  return binder.step(logical::Delete{written.scan(), chosen});
}

std::size_t update_step(Binder& binder, const Target& written, const BoundList& row, const BoundPtr& where) {
  logical::Update changes{written.scan(), {{"added", stamp(true)}}, settled(binder, written, where)};
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i]) changes.assignments.emplace_back(column_at(i), row[i]);
  }
  keep_chosen(binder, written, changes.where, true);
  return binder.plan.commits.back().added.emplace_back(binder.step(std::move(changes)));
}

}  // namespace rowcall::sql
