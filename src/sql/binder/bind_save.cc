// A DataFrame's write to a table. Whether it makes, grows or redefines the table is decided under the table's lock.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/evolution.h"
#include "sql/binder/folders.h"
#include "sql/binder/staging.h"
#include "sql/binder/statements.h"
#include "sql/binder/table_properties.h"
#include "sql/given_options.h"

namespace rowcall::sql {
namespace {

Fault schema_mismatch(const Object& table, const Field& column, bool overwrites, Offset offset) {
  return {offset, "DELTA_METADATA_MISMATCH",
          fmt::format("A schema mismatch detected when writing to the Delta table {}: it has no column `{}` {}.",
                      quoted_name(table.path), column.name, to_string(column.type)),
          fmt::format(R"(To add to its schema, give .option("mergeSchema", "true").{})",
                      overwrites ? R"( To replace its schema, give .option("overwriteSchema", "true").)" : "")};
}

void check_layout(const Object& table, const Create& given, bool may_cluster, Offset offset) {
  const auto check = [&](const auto& wanted, const auto& present, const char* code, const char* verb) {
    if (wanted.empty() || lower_case(wanted) == lower_case(present)) return;
    throw Fault(offset, code,
                fmt::format("{} is {} by ({}), and the write says ({}).", quoted_name(table.path), verb,
                            join(present, ", "), join(wanted, ", ")),
                R"(To change that, overwrite the table with .option("overwriteSchema", "true").)");
  };
  check(given.partition_columns, table.partition_columns, "DELTA_METADATA_MISMATCH", "partitioned");
  if (!may_cluster)
    check(given.cluster_columns, table.cluster_columns, "DELTA_CLUSTERING_COLUMNS_MISMATCH", "clustered");
}

void check_has_data_column(const Object& table, const Bindings& offered, Offset offset) {
  const Path partitions = lower_case(table.partition_columns);
  const auto holds_data = [&](const Binding& each) { return std::ranges::count(partitions, each.key) == 0; };
  if (partitions.empty() || std::ranges::any_of(offered, holds_data)) return;
  throw Fault(offset, "DELTA_NON_PARTITION_COLUMN_ABSENT", "The rows have no column but those of the partitions.");
}

void forget_keys(Binder& binder, const Object& table) {
  move_references(binder, table, {});
  if (has_identity(table)) clear_ledger(binder, "identities", table.id);
}

// The table gets a new definition, and its rows keep their values in the columns that stay.
Target replaced_around_rows(Binder& binder, const Target& written, const Create& layout, const Bindings& offered) {
  const Object& before = *written.table;
  if (before.snapshot) throw unsupported(binder.offset, "replacing a table in a Delta folder with replaceWhere");
  Draft draft{written,
              {.kind = before.kind,
               .path = before.path,
               .storage = before.storage,
               .id = before.id,
               .loads = before.loads,
               .created_micros = before.created_micros}};
  Object& table = draft.table;
  table.columns = definitions_of(fields_of(offered));
  table.partition_columns = layout_columns(table, layout.partition_columns, binder.offset);
  table.cluster_columns = layout_columns(table, layout.cluster_columns, binder.offset);
  for (const ColumnDefinition& column : table.columns) {
    const std::size_t index = column_index(before, column.name);
    const bool is_new = index == before.columns.size();
    // Delta would leave the old files as they are, and then fail to read them, or read NULL.
    if (!is_new && before.columns[index].type != column.type)
      throw unsupported(binder.offset, fmt::format("another type for `{}` with replaceWhere", column.name));
    if (std::ranges::count(table.partition_columns, column.name) >
        std::ranges::count(before.partition_columns, column.name))
      throw unsupported(binder.offset, fmt::format("partitioning anew by `{}` with replaceWhere", column.name));
    draft.origins.push_back(is_new ? literal(column.type, {}) : written.columns[index].expr);
  }
  set_properties(table, layout.properties, binder.session, binder.offset);
  inherit_properties(table, &before, binder.session, binder.offset);
  forget_keys(binder, before);
  return as_target(binder, store_draft(binder, std::move(draft)), written.relation);
}

// The table keeps its comments, properties and checks, and loses its rows and keys.
Target redefined(Binder& binder, const Target& written, const Create& layout, const Bindings& offered) {
  const Object& before = *written.table;
  Object table = before;
  table.columns = definitions_of(fields_of(offered));
  for (ColumnDefinition& column : table.columns) {
    if (const std::size_t index = column_index(before, column.name); index < before.columns.size())
      column.comment = before.columns[index].comment;
  }
  table.partition_columns = layout_columns(table, layout.partition_columns, binder.offset);
  table.cluster_columns = layout_columns(table, layout.cluster_columns, binder.offset);
  check_definition(binder, table, &before);
  std::erase_if(table.constraints, [](const Constraint& each) { return each.form != Constraint::Form::check; });
  forget_keys(binder, before);
  leave_rows(binder, written);
  new_storage(binder, table);
  return as_target(binder, binder.save(std::move(table)), written.relation);
}

}  // namespace

void bind_statement(Binder& binder, const Save& given) {
  Insert insert = given.rows;
  const Offset offset = insert.table.offset;
  GivenOptions options(given.options, binder.offset, "DELTA_ILLEGAL_OPTION");
  insert.evolves = options.flag("mergeSchema", binder.session.merges_schemas);
  const bool keeps_own_types = options.flag("overwriteSchema", false);
  const bool redefines = keeps_own_types && insert.overwrite && !insert.replace_where;
  insert.replaces_partitions = options.is_dynamic(binder.session.overwrites_partitions && !insert.replace_where);
  options.refuse_the_rest("writer's");
  // Spark itself plans an insertInto, and does not see the option.
  if (!insert.by_name && !insert.replace_where && binder.session.overwrites_partitions)
    insert.replaces_partitions = true;
  if (given.replaces) insert.replaces_partitions = false;
  if (insert.replace_where && *insert.replaces_partitions) {
    throw Fault(offset, "DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE",
                "replaceWhere and a dynamic partitionOverwriteMode cannot both say what is replaced.");
  }
  if (insert.replace_where) insert.overwrite = false;
  if (given.creates && must_create(binder, given, insert.table)) {
    bind_statement(binder, given.table);
    if (given.rows.overwrite && !saves_by_path(binder))
      binder.plan.commits.back().operation = "CREATE OR REPLACE TABLE AS SELECT";
    return;
  }
  if (!insert.by_name) {
    if (redefines) throw unsupported(offset, "overwriteSchema with insertInto", "Use saveAsTable.");
    insert_rows(binder, insert);
    return;
  }

  const BoundFrom source = as_source(binder, bind_query(binder, *insert.query));
  check_column_names(definitions_of(fields_of(source.columns)), offset);
  const bool replaces = insert.overwrite || insert.replace_where;
  const bool reads_target = binder.plan.uses.contains(binder.path(insert.table, ObjectKind::table));
  Target written = bind_target(binder, insert.table, {}, replaces ? Access::exclusive : Access::append);
  if (const auto key = binder.write_options.find("checkpoint");
      key != binder.write_options.end() && key->second != checkpoint_key(*written.table))
    throw Fault(offset, "CONCURRENT_STREAM_LOG_UPDATE",
                "The table got a full refresh, or was dropped, while this refresh ran.");
  if (replaces) check_may_change_rows(binder, *written.table);
  const bool recreates =
      given.replaces || (given.creates && given.rows.overwrite && !saves_by_path(binder) && !is_streams_write(binder));
  begin_write(binder, written.table, insert, recreates ? "CREATE OR REPLACE TABLE AS SELECT" : "WRITE");
  if (given.replaces) {
    written = replaced_around_rows(binder, written, given.table, source.columns);
  } else if (redefines) {
    if (*insert.replaces_partitions && !given.table.partition_columns.empty()) {
      throw Fault(offset, "DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE",
                  "overwriteSchema cannot go with a dynamic partitionOverwriteMode.");
    }
    written = redefined(binder, written, given.table, source.columns);
    insert = {};
  } else {
    const bool clusters =
        insert.overwrite && !given.table.cluster_columns.empty() && written.table->partition_columns.empty();
    check_layout(*written.table, given.table, clusters || written.table->snapshot, offset);
    check_has_data_column(*written.table, source.columns, offset);
    // To Delta, saveAsTable overwrites by making the table again. Nothing casts the rows on that way, or by a path.
    const OtherTypes others =
        keeps_own_types || recreates || saves_by_path(binder) ? OtherTypes::refused : OtherTypes::cast;
    const std::vector<Field> changed = changed_columns(*written.table, source.columns, others, insert.evolves, offset);
    if (!changed.empty() && !insert.evolves)
      throw schema_mismatch(*written.table, changed[0], insert.overwrite, offset);
    written = with_columns(binder, written, changed);
    if (clusters) {
      Object table = *written.table;
      table.cluster_columns = layout_columns(table, given.table.cluster_columns, offset);
      written.table = binder.save(std::move(table));
    }
    if (insert.overwrite && !*insert.replaces_partitions && !reads_target) {
      remove_step(binder, written, nullptr);  // The new rows then need not be staged.
      insert = {};
    }
  }
  const Object& table = *written.table;
  if (Commit::Parameters& parameters = binder.plan.commits.back().parameters;
      recreates && !parameters.contains("predicate"))
    parameters = definition_parameters(table);
  BoundList row(table.columns.size());
  for (const Binding& each : source.columns) row[column_index(table, each.name)] = each.expr;
  add_rows(binder, written,
           inserted_row(binder, table, with_fields_by_name(std::move(row), table), Write::insert, offset), source.from,
           insert);
}

}  // namespace rowcall::sql
