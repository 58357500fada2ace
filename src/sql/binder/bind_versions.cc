// VERSION AS OF, TIMESTAMP AS OF and DESCRIBE HISTORY.
#include <fmt/format.h>

#include "sql/binder/commits.h"
#include "sql/binder/expressions.h"
#include "sql/binder/staging.h"
#include "sql/binder/versions.h"
#include "sql/delta_snapshot.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"

namespace rowcall::sql {
namespace {

std::string time_text(std::int64_t micros) { return to_text(Value::of_integer(micros), Kind::timestamp); }

BoundPtr entry(const char* name, Type type = Kind::string) { return internal_column(0, name, std::move(type)); }

}  // namespace

std::int64_t bind_time(Binder& binder, const Expression& given) {
  const BoundPtr time = bind_expression(binder, given, {});
  time->check_computes();
  if (!time->is_literal())
    throw unsupported(given.offset, "time travel to a time that is not a constant", "Put it in a variable first.");
  const bool may_be_time = time->type.is(Kind::string) || time->type.is_datetime();
  const auto value = may_be_time ? try_cast_value(time->value(), time->type, Kind::timestamp) : std::nullopt;
  if (value && !value->is_null) return value->int64();
  throw Fault(given.offset, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT",
              fmt::format("{} is not a timestamp.", to_sql(time->value(), time->type)));
}

std::int64_t version_at(Binder& binder, const Object& table, const Expression& time, const char* too_late) {
  VersionReader& history = versions_of(binder, table, time.offset);
  const VersionReader::Span span = history.span(table.id);
  const std::int64_t micros = bind_time(binder, time);
  if (micros >= span.first_time && micros <= span.last_time) return history.version_at(table.id, micros);
  const bool is_early = micros < span.first_time;
  throw Fault(time.offset, is_early ? "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION" : too_late,
              fmt::format("{} is {} version of {}, which is of {}.", time_text(micros),
                          is_early ? "before the earliest" : "after the latest", quoted_name(table.path),
                          time_text(is_early ? span.first_time : span.last_time)));
}

Fault expired_version(const Object& table, std::int64_t version, Offset offset) {
  return {offset, "DELTA_UNSUPPORTED_TIME_TRAVEL_BEYOND_DELETED_FILE_RETENTION_DURATION",
          fmt::format("Rows of version {} of {} are no longer kept.", version, quoted_name(table.path)),
          "To keep earlier rows for longer, set the table property delta.deletedFileRetentionDuration."};
}

NodePtr expiry_guard(const Object& table, const std::vector<Field>& columns, std::int64_t kept,
                     std::int64_t whole_from) {
  logical::Select entries = ledger_rows("history", table.id);
  entries.outputs = {
      native(0, Kind::boolean,
             fmt::format("count_if(r0.version = {}) = 1 AND NOT bool_or(r0.is_expired AND r0.version >= {})", kept,
                         whole_from),
             {})};
  const Kernel fail_unless = [](const Inputs& in) {
    if (in[0].integer == 0) throw Error(in[1].text, in[2].text);
    return Value::of_boolean(false);
  };
  const Problem expired = expired_version(table, kept, 0).problem();
  const BoundList inputs{column(0, 0, {"is_whole", Kind::boolean}), string_literal(expired.code),
                         string_literal(expired.message)};
  return node(logical::Select{mapped(columns, [](const Field& each) { return literal(each.type, {}); }),
                              node(logical::Subquery{node(std::move(entries), 0), 0}, 0),
                              kernel_call(0, Kind::boolean, fail_unless, inputs, Nulls::seen)},
              0);
}

TableVersion bind_version(Binder& binder, const ObjectPtr& table, const AsOf& given, const char* too_late) {
  const Offset offset = given.value->offset;
  VersionReader& versions = versions_of(binder, *table, offset);
  const std::int64_t number = given.is_time ? version_at(binder, *table, *given.value, too_late)
                                            : bind_constant(binder, *given.value, Kind::int64, "A version").int64();
  const VersionReader::Span span = versions.span(table->id);
  if (number < span.first || number > span.last) {
    throw Fault(offset, "DELTA_VERSION_NOT_FOUND",
                fmt::format("Cannot time travel {} to version {}. Available versions: [{}, {}].",
                            quoted_name(table->path), number, span.first, span.last));
  }
  if (table->snapshot) {
    Object then = table->snapshot->table(number);
    then.path = table->path;
    then.location = table->location;
    then.snapshot = table->snapshot;
    const ObjectPtr earlier = std::make_shared<const Object>(std::move(then));
    return {number, earlier, whole_table(binder, earlier, offset)};
  }
  const std::vector<HistoryReader::Epoch> epochs = history_of(binder, *table, offset).epochs(table->id, number, number);
  if (number < span.last_expired || epochs.empty()) throw expired_version(*table, number, offset);
  const Object& then = *epochs[0].table;
  if (then.columns.empty()) scan(binder, epochs[0].table, {}, offset);  // This refuses it.

  logical::Select later = ledger_rows("history", table->id);
  later.outputs = {entry("stamp", Kind::int64)};
  later.where = native(0, Kind::boolean, fmt::format("? AND r0.version > {}", number), {later.where});
  const NodePtr stamps = node(later, 0);
  const auto is_later = [&](const char* name) { return is_stamped(entry(name, Kind::int64), stamps); };
  const BoundPtr was_added = native(0, Kind::boolean, "NOT ?", {is_later("added")});
  const BoundPtr was_there = native(0, Kind::boolean, "? AND ?", {was_added, is_later("gone")});
  const std::vector<Field> columns = fields_of(then.columns);
  const logical::SetOperation rows{
      "UNION ALL",
      {expiry_guard(*table, columns, number, number + 1), node(stored_rows(then, then.storage, was_added), offset),
       node(stored_rows(then, removed_storage(then.storage), was_there), offset)}};
  const logical::SetOperation lost{"UNION ALL", {rows.inputs[0], rows.inputs[2]}};
  return {number, epochs[0].table, {node(rows, offset), columns}, stamps, {node(lost, offset), columns}};
}

BoundQuery describe_history(Binder& binder, const Object& table, std::int64_t most, Offset offset) {
  versions_of(binder, table, offset);
  const ObjectPtr log = table.snapshot ? table.snapshot->history(most) : nullptr;
  const std::vector<Field> logged = log ? fields_of(log->columns) : std::vector<Field>();
  binder.has_provider |= log != nullptr;
  // A folder's log may say more than the ledger does.
  const auto field = [&](const char* name, const BoundPtr& otherwise) {
    return log ? column(0, index_of(logged, name), {name, otherwise->type}) : otherwise;
  };
  const auto kept = [&](const char* name, Type type = Kind::string) {
    return field(name, entry(name, std::move(type)));
  };
  const auto decoded = [&](const BoundPtr& text, const char* type) {
    return bind_call("from_json", offset, {text, string_literal(type)});
  };
  const BoundPtr version = kept("version", Kind::int64);
  const BoundPtr unknown = literal(Kind::string, {});
  const Bindings columns{
      {"version", version},
      {"timestamp", native(offset, Kind::timestamp, "make_timestamp(?)", {kept("time", Kind::int64)})},
      {"userId", field("user_id", unknown)},
      {"userName", kept("user_name")},
      {"operation", kept("operation")},
      {"operationParameters", decoded(kept("parameters"), "MAP<STRING, STRING>")},
      {"job", decoded(kept("job"),
                      "jobId STRING, jobName STRING, jobRunId STRING, runId STRING, jobOwnerId STRING, "
                      "triggerType STRING, taskKey STRING, iteration BIGINT, input STRING")},
      {"notebook", decoded(field("notebook", unknown), "notebookId STRING")},
      {"clusterId", field("cluster_id", unknown)},
      {"readVersion", field("read_version", native(offset, Kind::int64, "nullif(?, 0) - 1", {version}))},
      {"isolationLevel", field("isolation", string_literal("Serializable"))},
      {"isBlindAppend", kept("is_blind_append", Kind::boolean)},
      {"operationMetrics", decoded(kept("metrics"), "MAP<STRING, STRING>")},
      {"userMetadata", kept("user_metadata")},
      {"engineInfo", field("engine", string_literal("Rowcall"))}};
  logical::Select entries =
      log ? logical::Select{.from = node(logical::Scan{log, 0}, offset)} : ledger_rows("history", table.id);
  entries.outputs = exprs_of(columns);
  entries.order = {{version, true, false}};
  return {node(std::move(entries), offset), fields_of(columns)};
}

}  // namespace rowcall::sql
