#include "sql/binder/folders.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/definitions.h"
#include "sql/binder/descriptions.h"
#include "sql/binder/privileges.h"
#include "sql/binder/table_properties.h"

namespace rowcall::sql {
namespace {

using SnapshotPtr = std::shared_ptr<DeltaSnapshot>;

SnapshotPtr locked_folder(Binder& binder, FolderRequest request, std::optional<Access> access, Offset offset) {
  request.writes = access.value_or(Access::read) != Access::read;
  SnapshotPtr snapshot = open_folder(binder, request, offset);
  if (access) binder.use(snapshot->lock(), *access);
  return snapshot;
}

// A table may be entered from a store that is read-only, or be the first in a location that has no folder yet.
SnapshotPtr folder_to_be(Binder& binder, const FolderRequest& request, Offset offset) try {
  return locked_folder(binder, request, Access::read, offset);
} catch (const Fault& fault) {
  if (fault.problem().code != "PATH_NOT_FOUND") throw;
  return locked_folder(binder, request, Access::exclusive, offset);
}

// One that has no table yet gets its id here.
Object table_in(const SnapshotPtr& snapshot, Path path) {
  Object table = snapshot->version() < 0 ? Object{.kind = ObjectKind::table, .id = random_uuid()}
                                         : snapshot->table(snapshot->version());
  table.path = std::move(path);
  table.location = snapshot->url();
  table.snapshot = snapshot;
  table.storage = folder_changes;
  table.loads = snapshot->version() + 1;  // Any version may be a load.
  return table;
}

Fault no_log(const DeltaSnapshot& snapshot, Offset offset) {
  return {offset, "DELTA_MISSING_TRANSACTION_LOG",
          fmt::format("{} holds files, but is not a Delta table.", snapshot.url()),
          "Use their own format, or CONVERT TO DELTA."};
}

void check_location(Binder& binder, const Object& listed, const DeltaSnapshot& given, Offset offset) {
  if (!listed.location.empty() && open_folder(binder, {listed.location, false, true}, offset)->lock() == given.lock())
    return;
  throw Fault(offset, "DELTA_TABLE_LOCATION_MISMATCH",
              fmt::format("{} is {}, and not at {}.", quoted_name(listed.path),
                          listed.location.empty() ? "a managed table" : "at " + listed.location, given.url()));
}

// What the statement says of a table that is already there must be true.
void check_agrees(Binder& binder, const Create& create, const Object& table) {
  const auto refuse = [&](const char* what, std::string_view present) {
    throw Fault(
        create.name.offset, fmt::format("DELTA_CREATE_TABLE_{}", what),
        fmt::format("The statement does not agree with the table at {}, which has {}.", table.location, present),
        "Leave that out, and the table's own is taken.");
  };
  const auto is_there = [&](const ColumnDefinition& given) {
    const std::size_t index = column_index(table, given.name);
    return index < table.columns.size() && table.columns[index].type == given.type &&
           table.columns[index].not_null == given.not_null;
  };
  if (!create.columns.empty() &&
      (create.columns.size() != table.columns.size() || !std::ranges::all_of(create.columns, is_there)))
    refuse("SCHEME_MISMATCH", "the columns " + to_string(Type::nested(Kind::structure, fields_of(table.columns))));
  if ((!create.columns.empty() || !create.partition_columns.empty()) &&
      lower_case(create.partition_columns) != lower_case(table.partition_columns))
    refuse("WITH_DIFFERENT_PARTITIONING", fmt::format("the partitions ({})", join(table.partition_columns, ", ")));
  Object wanted{ObjectKind::table};
  set_properties(wanted, create.properties, binder.session, create.name.offset);
  for (const auto& [key, value] : wanted.properties) {
    if (!key.starts_with("delta.min") && property(table, key) != value)
      refuse("WITH_DIFFERENT_PROPERTY", fmt::format("'{}' for {}", property(table, key), key));
  }
}

void make_table(Binder& binder, const Create& create, const Object& present, const ObjectPtr& replaced) {
  if (!create.query && create.copy == Create::Copy::none && create.columns.empty()) {
    throw Fault(create.name.offset, "DELTA_CREATE_EXTERNAL_TABLE_WITHOUT_SCHEMA",
                fmt::format("There is no Delta table at {} to take the columns from.", present.location),
                "List the columns.");
  }
  Object created{.kind = ObjectKind::table,
                 .path = present.path,
                 .comment = create.comment,
                 .columns = create.columns,
                 .storage = present.storage,
                 .id = present.id,
                 .location = present.location,
                 .snapshot = present.snapshot};
  create_table(binder, create, created, replaced);
  binder.save(std::move(created));
  if (!create.cluster_columns.empty()) binder.plan.notes.emplace_back("CLUSTER BY changes nothing in a Delta folder");
  if (!saves_by_path(binder)) return;
  Commit& commit = binder.plan.commits.back();
  commit.operation = "WRITE";
  commit.parameters = {{"mode", binder.write_options.at("mode")}, {"partitionBy", commit.parameters["partitionBy"]}};
}

}  // namespace

std::optional<std::string> folder_path(Binder& binder, const Name& name) {
  std::vector<std::string> given = binder.parts(name);
  if (given.size() != 2 || !equals_ignoring_case(given[0], "delta") || given[1].find('/') == std::string::npos)
    return std::nullopt;
  return std::move(given[1]);
}

SnapshotPtr open_folder(Binder& binder, const FolderRequest& request, Offset offset) try {
  binder.is_for_one_run = true;
  if (!request.is_stored) need_files(binder, request.path, request.writes, offset);
  if (SnapshotPtr snapshot = binder.catalog.delta(request)) return snapshot;
  throw unsupported(offset, "a Delta folder here");
} catch (const Error& error) {
  throw Fault(offset, error.problem());
}

ObjectPtr table_at_path(Binder& binder, const std::string& path, std::optional<Access> access, Offset offset) {
  const SnapshotPtr snapshot = locked_folder(binder, {path}, access, offset);
  if (snapshot->version() >= 0) return std::make_shared<const Object>(table_in(snapshot, {"delta", path}));
  const std::string url = snapshot->url();
  if (const std::size_t end = url.rfind('/', url.find('='));
      url.find('=') != std::string::npos &&
      open_folder(binder, {url.substr(0, end), false, true}, offset)->version() >= 0)
    throw unsupported(offset, "a partition's folder as a Delta table",
                      "Name the table's own folder, and filter its rows.");
  if (snapshot->holds_files()) throw no_log(*snapshot, offset);
  throw Fault(offset, "PATH_NOT_FOUND", fmt::format("There is no Delta table at {}.", snapshot->url()));
}

ObjectPtr up_to_date(Binder& binder, const ObjectPtr& listed, std::optional<Access> access, Offset offset) {
  if (!listed || listed->location.empty()) return listed;
  const SnapshotPtr snapshot = locked_folder(binder, {listed->location, false, true}, access, offset);
  if (snapshot->version() < 0) {
    throw Fault(offset, "DELTA_PATH_DOES_NOT_EXIST",
                fmt::format("{} is at {}, where there is no Delta table.", quoted_name(listed->path), listed->location),
                "Drop it, or put its folder back.");
  }
  Object table = table_in(snapshot, listed->path);
  // These are hints, which only the catalog keeps.
  const auto is_column = [&](const std::string& name) {
    return std::ranges::count(table.columns, name, &ColumnDefinition::name) > 0;
  };
  std::ranges::copy_if(listed->cluster_columns, std::back_inserter(table.cluster_columns), is_column);
  std::ranges::copy_if(listed->constraints, std::back_inserter(table.constraints),
                       [](const Constraint& each) { return each.form != Constraint::Form::check; });
  return std::make_shared<const Object>(std::move(table));
}

ObjectPtr peek_table(Binder& binder, const Name& name) {
  if (const auto path = folder_path(binder, name)) {
    open_folder(binder, {*path, true}, name.offset);
    return table_at_path(binder, *path, std::nullopt, name.offset);
  }
  const ObjectPtr listed = binder.catalog.find(binder.path(name, ObjectKind::table));
  if (listed) need_rows(binder, *listed, Access::append, name.offset);
  return up_to_date(binder, listed, std::nullopt, name.offset);
}

ObjectPtr save_in_folder(Binder& binder, Object table) {
  Plan& plan = binder.plan;
  const auto is_its = [&](const ObjectPtr& saved) { return saved->location == table.location; };
  if (const auto entered = std::ranges::find_if(plan.saved, is_its);
      table.path.size() == 3 || entered != plan.saved.end()) {
    Object listed = table;
    if (table.path.size() != 3) listed.path = (*entered)->path;
    listed.storage.clear();
    listed.provider = nullptr;
    listed.snapshot = nullptr;
    binder.save(std::move(listed));
  }
  if (plan.commits.empty()) return std::make_shared<const Object>(std::move(table));
  Commit& commit = plan.commits.back();
  table.provider = commit.before && !commit.replaces_rows ? table.snapshot->rows_as(table) : nullptr;
  return commit.after = std::make_shared<const Object>(std::move(table));
}

bool create_in_folder(Binder& binder, const Create& create, const ObjectPtr& existing) {
  const Offset offset = create.name.offset;
  const auto path = folder_path(binder, create.name);
  const bool is_stored = !path && !create.location;
  if (is_stored && (!existing || existing->location.empty())) return false;
  const SnapshotPtr snapshot = folder_to_be(binder,
                                            {is_stored ? existing->location
                                             : path    ? *path
                                                       : *create.location,
                                             false, is_stored},
                                            offset);
  if (path && create.location && open_folder(binder, {*create.location}, offset)->lock() != snapshot->lock())
    throw Fault(offset, "DELTA_AMBIGUOUS_PATHS_IN_CREATE_TABLE",
                "The table's name and its LOCATION are different folders.");
  if (existing) check_location(binder, *existing, *snapshot, offset);
  const Object present = table_in(snapshot, path ? Path{"delta", *path} : binder.path(create.name, ObjectKind::table));
  const bool exists = snapshot->version() >= 0;
  const bool brings_rows = create.query || create.copy > Create::Copy::like;
  const bool replaces =
      create.or_replace && (brings_rows || create.copy == Create::Copy::like || !create.columns.empty());
  if (exists && path && create.if_not_exists) return true;
  if (exists && !replaces && !brings_rows) {
    check_agrees(binder, create, present);
    binder.save(present);
    return true;
  }
  // A stream's checkpoint may be in the folder already.
  const bool overwrites =
      is_streams_write(binder) || (saves_by_path(binder) && binder.write_options.at("mode") == "Overwrite");
  if (exists ? !replaces : snapshot->holds_files() && !overwrites) {
    if (!saves_by_path(binder))
      throw Fault(offset, "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
                  fmt::format("The table cannot be made at {}, which is not empty.", snapshot->url()));
    if (!exists) throw no_log(*snapshot, offset);
    throw Fault(offset, "DELTA_PATH_EXISTS", fmt::format("There is a table at {} already.", snapshot->url()),
                R"(Give .mode("overwrite") or .mode("append").)");
  }
  if (!exists && path && create.must_exist) table_at_path(binder, *path, std::nullopt, offset);
  locked_folder(binder, {snapshot->url(), true, true}, Access::exclusive, offset);
  make_table(binder, create, present, exists ? std::make_shared<const Object>(present) : nullptr);
  return true;
}

bool must_create(Binder& binder, const Save& save, Name& name) {
  if (const auto path = folder_path(binder, name))
    return open_folder(binder, {*path, true}, name.offset)->version() < 0;
  const Path full = binder.path(name, ObjectKind::table);
  const ObjectPtr listed = binder.catalog.find(full);
  const SnapshotPtr snapshot =
      save.table.location ? open_folder(binder, {*save.table.location, true}, name.offset) : nullptr;
  if (listed) {
    if (snapshot) check_location(binder, *listed, *snapshot, name.offset);
    name.pieces = {{full[0]}, {full[1]}, {full[2]}};  // A temporary view does not hide the table.
    return false;
  }
  if (!snapshot || snapshot->version() < 0) return true;
  bind_statement(binder, Create{.kind = ObjectKind::table, .name = name, .location = save.table.location});
  name.pieces = {{"delta"}, {*save.table.location}};
  return false;
}

bool saves_by_path(const Binder& binder) { return binder.write_options.contains("mode"); }

void bind_statement(Binder& binder, const Convert& convert) {
  const Offset offset = convert.source.offset;
  const std::vector<std::string> given = binder.parts(convert.source);
  if (given.size() != 2 || given[1].find('/') == std::string::npos || folder_path(binder, convert.source)) {
    if (const ObjectPtr table = binder.table_or_view(convert.source, Access::read); table->kind != ObjectKind::table)
      throw wrong_kind(*table, "CREATE", offset);
    return;  // Every table is one already.
  }
  if (!equals_ignoring_case(given[0], "parquet"))
    throw Fault(offset, "DELTA_CONVERT_NON_PARQUET_TABLE",
                fmt::format("CONVERT TO DELTA takes Parquet, and not {}.", given[0]));
  const SnapshotPtr snapshot = locked_folder(binder, {given[1]}, Access::exclusive, offset);
  if (snapshot->version() >= 0) return;
  Object table = table_in(snapshot, {"delta", given[1]});
  table.columns = definitions_of(snapshot->adopt_files(fields_of(convert.partitions)));
  table.partition_columns = mapped(convert.partitions, &ColumnDefinition::name);
  check_column_names(table.columns, offset);
  inherit_properties(table, nullptr, binder.session, offset);
  check_definition(binder, table, nullptr);
  begin_commit(binder, nullptr, "CONVERT",
               {{"partitionedBy", list_text(table.partition_columns)}, {"sourceFormat", "parquet"}});
  binder.save(std::move(table));
}

}  // namespace rowcall::sql
