// The change data feed.
#include <algorithm>

#include <fmt/format.h>

#include "sql/binder/commits.h"
#include "sql/binder/expressions.h"
#include "sql/binder/folders.h"
#include "sql/binder/table_properties.h"
#include "sql/binder/versions.h"
#include "sql/setting_names.h"

namespace rowcall::sql {
namespace {

using Epoch = HistoryReader::Epoch;
using Rows = TableStreamOptions::Rows;
using Range = std::pair<std::int64_t, std::int64_t>;

// A whole number is a version, and anything else a time. Nothing if it begins after the end, and that is allowed.
std::optional<Range> bind_range(Binder& binder, const Object& table, const std::vector<ExpressionPtr>& arguments,
                                Offset offset) {
  VersionReader& history = versions_of(binder, table, offset);
  const VersionReader::Span span = history.span(table.id);
  const bool may_pass_end = is_setting_on(binder, setting_names::feed_past_end);
  const auto version = [&](const Expression& given, bool is_start) {
    if (bind_expression(binder, given, {})->type.is_integral())
      return bind_constant(binder, given, Kind::int64, "A version").int64();
    const std::int64_t time = bind_time(binder, given);
    if (is_start && time <= span.first_time) return span.first;
    if (may_pass_end && time > span.last_time) return span.last + 1;
    const std::int64_t latest = version_at(binder, table, given, "DELTA_TIMESTAMP_GREATER_THAN_COMMIT");
    return is_start ? history.version_at(table.id, time - 1) + 1 : latest;
  };
  const std::int64_t start = version(*arguments[1], true);
  if (start > span.last && may_pass_end) return std::nullopt;
  if (start > span.last) {
    throw Fault(offset, "DELTA_CDC_START_VERSION_AFTER_LATEST",
                fmt::format("The changes cannot start at version {}, since the latest of {} is {}.", start,
                            quoted_name(table.path), span.last));
  }
  const std::int64_t end = arguments.size() > 2 ? version(*arguments[2], false) : span.last;
  if (end < start || start < 0)
    throw Fault(offset, "DELTA_INVALID_CDC_RANGE",
                fmt::format("There are no changes from version {} to version {}.", start, end));
  if (start < span.first || start <= span.last_expired) throw expired_version(table, start, offset);
  return Range{start, std::min(end, span.last)};
}

// Columns may only have been added.
void check_grows(const Object& before, const Epoch& next, Rows rows, Offset offset) {
  for (const ColumnDefinition& old : before.columns) {
    const std::size_t index = column_index(*next.table, old.name);
    if (index < next.table->columns.size() && next.table->columns[index].type == old.type) continue;
    throw Fault(offset,
                rows == Rows::changes ? "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE"
                                      : "DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE_USE_SCHEMA_LOG",
                fmt::format("The changes of {} cannot be read across version {}, which changed its column `{}`.",
                            quoted_name(next.table->path), next.version, old.name),
                "Read the changes from that version on.");
  }
}

// Stored rows, as relation 0, beside the entries of the history, as relation 1.
struct Feed {
  const Object& table;
  Rows wanted;
  Range stamps;  // With them, DuckDB passes over the rows of other writes.
  std::vector<NodePtr> parts;

  void add(const Object& stored, const std::string& storage, const std::string& type, const std::string& condition) {
    logical::Select rows = stored_rows(stored, storage);
    rows.outputs = mapped(table.columns, [&](const ColumnDefinition& column) {
      const std::size_t index = column_index(stored, column.name);
      return index < rows.outputs.size() ? rows.outputs[index] : literal(column.type, {});
    });
    rows.outputs.insert(rows.outputs.end(),
                        {native(0, Kind::string, type, {}), internal_column(1, "version", Kind::int64),
                         native(0, Kind::timestamp, "make_timestamp(r1.time)", {})});
    const BoundPtr on = native(0, Kind::boolean, "r1.id = ? AND " + condition, {string_literal(table.id)});
    rows.from = node(logical::Join{JoinKind::inner, rows.from, node(logical::NamedRows{"history", 1}, 0), on}, 0);
    parts.push_back(node(std::move(rows), 0));
  }

  // Rows keep their stamps when they move to new storage, so each counts only where it was written.
  void add_written(const Object& stored, Range range) {
    const auto by = [&](const char* stamp) {
      return fmt::format(
          "r1.stamp = (r0.{0} & -2) AND r0.{0} BETWEEN {1} AND {2} AND r1.storage = '{3}' AND r1.version BETWEEN {4} "
          "AND {5}{6}",
          stamp, stamps.first, stamps.second + 1, stored.storage, range.first, range.second,
          wanted == Rows::appends ? " AND r1.removed = 0" : "");
    };
    for (const std::string& storage : {stored.storage, removed_storage(stored.storage)})
      add(stored, storage, "if(r0.added & 1 = 1, 'update_postimage', 'insert')", by("added"));
    if (wanted == Rows::changes)
      add(stored, removed_storage(stored.storage), "if(r0.gone & 1 = 1, 'update_preimage', 'delete')", by("gone"));
  }
};

}  // namespace

std::vector<Field> feed_columns(const Object& table) {
  std::vector<Field> columns = fields_of(table.columns);
  columns.insert(
      columns.end(),
      {{"_change_type", Kind::string}, {"_commit_version", Kind::int64}, {"_commit_timestamp", Kind::timestamp}});
  return columns;
}

BoundQuery table_changes(Binder& binder, const From::Function& given, bool by_path) {
  const Offset offset = given.name.offset;
  if (given.arguments.size() < 2 || given.arguments.size() > 3)
    throw wrong_argument_count(offset, "table_changes takes a table's name, a start and perhaps an end.");
  const ObjectPtr table =
      by_path ? table_at_path(binder, bind_constant(binder, *given.arguments[0], Kind::string, "A path").text,
                              Access::read, offset)
              : binder.table_or_view({{{.computed = given.arguments[0]}}, offset}, Access::read);
  const std::optional<Range> range = bind_range(binder, *table, given.arguments, offset);
  if (!range) return whole_table(binder, binder.catalog.table_of({}, feed_columns(*table), {}), offset);
  binder.plan.needs_committed_history = true;
  return rows_of_versions(binder, table, range->first, range->second, Rows::changes, offset);
}

BoundQuery rows_of_versions(Binder& binder, const ObjectPtr& table, std::int64_t start, std::int64_t end, Rows rows,
                            Offset offset) {
  if (table->snapshot) return whole_table(binder, table->snapshot->changes(start, end, rows), offset);
  // As in Delta, the rows have the latest columns, unless the table maps them.
  std::vector<Epoch> epochs =
      history_of(binder, *table, offset).epochs(table->id, start - 1, maps_columns(*table) ? end : INT64_MAX);
  if (epochs.empty()) throw expired_version(*table, start, offset);
  const auto replaces = [&](std::size_t i) {
    return epochs[i].replaces_rows && epochs[i].table->storage != epochs[i - 1].table->storage;
  };
  const std::size_t first = epochs.size() > 1 && epochs[1].version == start ? 1 : 0;

  Feed feed{*epochs.back().table, rows, {INT64_MAX - 1, 0}};
  for (const VersionReader::Change& change : history_of(binder, *table, offset).changes_in(table->id, start, end))
    feed.stamps = {std::min(feed.stamps.first, change.stamp), std::max(feed.stamps.second, change.stamp)};
  for (std::size_t i = first; i < epochs.size(); ++i) {
    const Object& then = *epochs[i].table;
    if (i > first || (i > 0 && replaces(i))) check_grows(*epochs[i - 1].table, epochs[i], rows, offset);
    if (rows == Rows::changes && epochs[i].version <= end && !is_on(then, "delta.enableChangeDataFeed")) {
      throw Fault(offset, "DELTA_MISSING_CHANGE_DATA",
                  fmt::format("Change data was not recorded for version {} of {}.", std::max(start, epochs[i].version),
                              quoted_name(table->path)),
                  "Set the table property delta.enableChangeDataFeed to true, and read from that version on.");
    }
    if (rows == Rows::changes && i > 0 && epochs[i].version <= end && replaces(i))
      feed.add(*epochs[i - 1].table, epochs[i - 1].table->storage, "'delete'",
               fmt::format("r1.version = {}", epochs[i].version));
    if (i + 1 == epochs.size() || epochs[i + 1].table->storage != then.storage) feed.add_written(then, {start, end});
  }
  const std::vector<Field> columns = feed_columns(feed.table);
  feed.parts.insert(feed.parts.begin(), expiry_guard(*table, columns, start, start));
  return {node(logical::SetOperation{"UNION ALL", std::move(feed.parts)}, offset), columns};
}

}  // namespace rowcall::sql
