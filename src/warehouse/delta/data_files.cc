#include "warehouse/delta/data_files.h"

#include <fmt/format.h>

#include "base/object_store.h"
#include "base/secrecy.h"
#include "base/text.h"
#include "sql/file_write.h"
#include "sql/plan/literals.h"
#include "sql/values/datetime.h"
#include "warehouse/delta/snapshot.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

using sql::column_at;
using sql::Field;
using sql::Kind;
using sql::Value;

constexpr std::int64_t file_rows_max = 2'000'000;
constexpr std::size_t text_bound_characters = 32;

// Delta has statistics for the first 32 too.
std::vector<std::size_t> indexed_columns(const DeltaSchema& schema) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < schema.columns.size() && columns.size() < 32; ++i) {
    const sql::Type& type = schema.columns[i].type;
    if (!schema.is_partition(i) && (type.is_integral() || type.is_datetime() || type.is(Kind::string)))
      columns.push_back(i);
  }
  return columns;
}

// Null if the log cannot hold it.
Json bound_of(const Value& value, const sql::Type& type, bool is_upper) {
  if (value.is_null) return {};
  if (type.is_integral()) return value.int64();
  if (type.is(Kind::string)) {
    const std::string_view start = first_characters(value.text, text_bound_characters);
    return (is_upper && start != value.text) || valid_utf8_length(start) < start.size() ? Json() : Json(start);
  }
  const std::int64_t within_millisecond = (value.int64() % 1000 + 1000) % 1000;
  const std::string text = type.is(Kind::date) ? to_text(value, type)
                                               : sql::iso_timestamp_text(value.int64() - within_millisecond) +
                                                     (type.is(Kind::timestamp) ? "Z" : "");
  return text.find('-') == 4 && text >= "1583" ? Json(text) : Json();  // Readers disagree on the calendar before then.
}

// Empty if no field is below the type.
std::string field_ids(const Json& type) {
  std::vector<std::string> entries;
  for (const auto& [key, name] : {std::pair("elementType", "element"), {"keyType", "key"}, {"valueType", "value"}}) {
    if (const std::string inner = type.contains(key) ? field_ids(type[key]) : ""; !inner.empty())
      entries.push_back(fmt::format("\"{}\": {{{}}}", name, inner));
  }
  for (const Json& field : type.contains("fields") ? type["fields"] : Json::array()) {
    const Json& notes = field["metadata"];
    const std::string inner = field_ids(field["type"]);
    const std::int64_t id = notes.at("delta.columnMapping.id");
    entries.push_back(
        sql::name_sql(notes.at("delta.columnMapping.physicalName").get<std::string>()) +
        (inner.empty() ? fmt::format(": {}", id) : fmt::format(": {{__duckdb_field_id: {}, {}}}", id, inner)));
  }
  return join(entries, ", ");
}

// Only the log counts, so a name that is too long or too odd gives way to a plain one.
std::string folder_name(const std::string& column, const Json& value) {
  const auto escaped = [](const std::string& text) {
    return sql::percent_encoded(text, " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}~");
  };
  const std::string name = escaped(column) + "=" + (value.is_null() ? "__HIVE_DEFAULT_PARTITION__" : escaped(value));
  return name.size() <= 200 && printable(name) == name && !name.starts_with('.') ? name : "partition";
}

}  // namespace

DataFiles::~DataFiles() {
  try {
    for (const fs::path& path : written_) folder_.folder.remove(folder_.path / path, false);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): VACUUM removes them.
  }
}

std::vector<LogFile> DataFiles::write(std::string table, bool are_changes) {
  const std::string partitions = join(sql::mapped(schema_.partitions, column_at), ", ");
  if (!partitions.empty()) {  // So that each file's rows are a range.
    connection_.run(fmt::format("CREATE TEMPORARY TABLE sorted_{0} AS FROM {0} ORDER BY {1}, rowid", table, partitions),
                    stop_);
    table = "sorted_" + table;
  }
  std::string summary = "min(rowid), max(rowid), count(*)";
  std::vector<Field> columns(3, {"", Kind::int64});
  for (const std::size_t index : schema_.partitions) {
    summary += ", " + column_at(index);
    columns.push_back(schema_.columns[index]);
  }
  for (const std::size_t index : indexed_columns(schema_)) {
    summary += fmt::format(", min({0}), max({0}), count({0})", column_at(index));
    columns.insert(columns.end(), {schema_.columns[index], schema_.columns[index], {"", Kind::int64}});
  }
  std::vector<Row> summaries;
  const auto keep_summary = [&](const Row& row) {
    summaries.push_back(row);
    return true;
  };
  connection_.read(
      fmt::format("SELECT {0} FROM {1} GROUP BY (rowid - (SELECT min(rowid) FROM {1})) // {2}{3} ORDER BY 1", summary,
                  table, file_rows_max, partitions.empty() ? "" : ", " + partitions),
      columns, keep_summary, stop_);
  connection_.run("SET TimeZone = 'UTC'");
  return sql::mapped(summaries, [&](const Row& each) { return write_file(table, each, are_changes); });
}

LogFile DataFiles::write_file(const std::string& table, const Row& summary, bool are_changes) {
  const std::int64_t rows = summary[2].int64();
  auto next = summary.begin() + 3;
  LogFile file;
  fs::path path = are_changes ? change_folder : "";
  for (const std::size_t index : schema_.partitions) {
    const Field& column = schema_.stored[index];
    path /= folder_name(column.name, file.partition_values[column.name] = partition_text(*next++, column.type));
  }
  path /= fmt::format("{}-00000-{}{}", are_changes ? "cdc" : "part", random_uuid(), data_file_ending);
  Json least = Json::object(), most = Json::object(), nulls = Json::object();
  for (const std::size_t index : indexed_columns(schema_)) {
    const Field& column = schema_.stored[index];
    const Json lower = bound_of(next[0], column.type, false), upper = bound_of(next[1], column.type, true);
    if (!lower.is_null()) least[column.name] = lower;
    if (!upper.is_null()) most[column.name] = upper;
    nulls[column.name] = rows - next[2].int64();
    next += 3;
  }
  file.statistics =
      to_text(Json{{"numRecords", rows}, {"minValues", least}, {"maxValues", most}, {"nullCount", nulls}});

  std::vector<std::string> values;
  Json fields = Json::array();
  for (std::size_t i = 0; i < schema_.stored.size(); ++i) {
    if (schema_.is_partition(i) || schema_.stored[i].type.is(Kind::null)) continue;
    values.push_back(sql::parquet_column(i, schema_.stored[i]));
    fields.push_back(schema_.fields[i]);
  }
  if (values.empty()) throw Error("DELTA_EMPTY_DATA", "The rows have no column that a file could hold.");
  if (are_changes) values.push_back(sql::parquet_column(schema_.stored.size(), {"_change_type", Kind::string}));
  const Descriptor scratch = temporary_file();
  try {
    const std::int64_t copied =
        connection_.run(fmt::format("COPY (SELECT {} FROM {} WHERE rowid BETWEEN {} AND {}) TO {} (FORMAT parquet, "
                                    "COMPRESSION snappy, USE_TMP_FILE false{})",
                                    join(values, ", "), table, summary[0].int64(), summary[1].int64(),
                                    sql::string_sql(path_of(scratch)),
                                    schema_.is_mapped ? ", FIELD_IDS {" + field_ids({{"fields", fields}}) + "}" : ""),
                        stop_);
    if (copied != rows) throw Error("INTERNAL_ERROR", "The rows of a partition were not together.");
  } catch (const Error& error) {
    if (!is_storage_failure(error.problem())) throw;
    throw Error("IO_ERROR",
                fmt::format("Cannot write a temporary file for {}. {}", folder_.shown(),
                            error.problem().code == "DISK_FULL" ? "Its disk is full." : error.problem().message));
  }
  folder_.folder.copy_in(folder_.path / path, scratch);
  written_.push_back(path);
  file.path = sql::percent_encoded(path.native(), "%");
  file.size = static_cast<std::int64_t>(fs::file_size(path_of(scratch)));
  file.modified_time = now_ms();
  return file;
}

}  // namespace rowcall::warehouse
