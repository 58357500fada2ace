#include "warehouse/duckdb/file_engine.h"

#include <deque>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/terms/lowering.h"
#include "warehouse/duckdb/database.h"
#include "warehouse/duckdb/result.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Type;

constexpr int line_bytes_max = 32 << 20;

[[noreturn]] void throw_unreadable(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  std::string_view cause = line_at(message, 1);
  const std::string line(cause.substr(cause.rfind(' ') + 1));
  if (says("Invalid unicode")) {
    throw Error("MALFORMED_CHARACTER_CODING", fmt::format("Line {} is not valid in its encoding.", line), {},
                "Save the file as UTF-8, or name its encoding in the option `encoding`.");
  }
  if (says("Maximum line size") || says("maximum line size"))
    throw Error("LIMIT_EXCEEDED", fmt::format("A line is over the limit of {} MiB.", line_bytes_max >> 20));
  if (says("No magic bytes") || says("too small to be a Parquet"))
    throw Error("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "It is not Parquet, or it is cut short.");
  if (const std::size_t start = cause.find("Error: "); start != std::string_view::npos) cause.remove_prefix(start + 7);
  throw Error("FAILED_READ_FILE.NO_HINT", printable(cause));
}

std::string path_of(const Descriptor& file) { return fmt::format("'/proc/self/fd/{}'", file.get()); }

std::string in_quotes(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

// The type as DuckDB spells it for a cast, which matches the fields of structs by name.
std::string cast_text(const Type& type) {
  if (type.is(Kind::array)) return cast_text(type.child(0)) + "[]";
  if (type.is(Kind::map)) return fmt::format("MAP({}, {})", cast_text(type.child(0)), cast_text(type.child(1)));
  if (!type.is(Kind::structure)) return storage_type(type);
  std::vector<std::string> fields;
  for (const Field& field : type.fields()) fields.push_back(in_quotes(field.name) + " " + cast_text(field.type));
  return "STRUCT(" + join(fields, ", ") + ")";
}

// `is_local` says for each leaf in turn whether it is marked as a time with no zone. Spark's own timestamps are not,
// though DuckDB reads them as such.
Type spark_type(duckdb_logical_type type, const std::string& name, std::deque<bool>& is_local) {
  const auto child = [&](duckdb_logical_type owned) { return spark_type(TypeHandle(owned).get(), name, is_local); };
  const duckdb_type id = duckdb_get_type_id(type);
  if (id == DUCKDB_TYPE_LIST) return Type::array(child(duckdb_list_type_child_type(type)));
  if (id == DUCKDB_TYPE_MAP) {
    Type key = child(duckdb_map_type_key_type(type));
    return Type::map(std::move(key), child(duckdb_map_type_value_type(type)));
  }
  if (id == DUCKDB_TYPE_STRUCT) {
    std::vector<Field> fields;
    for (idx_t i = 0; i < duckdb_struct_type_child_count(type); ++i) {
      const std::unique_ptr<char, decltype(&duckdb_free)> label(duckdb_struct_type_child_name(type, i), duckdb_free);
      fields.push_back({label.get(), child(duckdb_struct_type_child_type(type, i))});
    }
    return Type::nested(Kind::structure, std::move(fields));
  }
  const bool has_no_zone = !is_local.empty() && is_local.front();
  if (!is_local.empty()) is_local.pop_front();
  if (id == DUCKDB_TYPE_TIMESTAMP && has_no_zone) return Kind::timestamp_ntz;
  if (id == DUCKDB_TYPE_DECIMAL) return Type::decimal(duckdb_decimal_width(type), duckdb_decimal_scale(type));
  if (id == DUCKDB_TYPE_UBIGINT) return Type::decimal(20, 0);
  static const std::map<duckdb_type, Kind> kinds{{DUCKDB_TYPE_BOOLEAN, Kind::boolean},
                                                 {DUCKDB_TYPE_TINYINT, Kind::int8},
                                                 {DUCKDB_TYPE_SMALLINT, Kind::int16},
                                                 {DUCKDB_TYPE_INTEGER, Kind::int32},
                                                 {DUCKDB_TYPE_BIGINT, Kind::int64},
                                                 {DUCKDB_TYPE_UTINYINT, Kind::int16},
                                                 {DUCKDB_TYPE_USMALLINT, Kind::int32},
                                                 {DUCKDB_TYPE_UINTEGER, Kind::int64},
                                                 {DUCKDB_TYPE_FLOAT, Kind::float32},
                                                 {DUCKDB_TYPE_DOUBLE, Kind::float64},
                                                 {DUCKDB_TYPE_DATE, Kind::date},
                                                 {DUCKDB_TYPE_VARCHAR, Kind::string},
                                                 {DUCKDB_TYPE_BLOB, Kind::binary},
                                                 {DUCKDB_TYPE_TIMESTAMP, Kind::timestamp},
                                                 {DUCKDB_TYPE_TIMESTAMP_TZ, Kind::timestamp}};
  if (const auto found = kinds.find(id); found != kinds.end()) return found->second;
  throw Error(
      "PARQUET_TYPE_ILLEGAL", fmt::format("Its column `{}` has a type that Spark does not read.", name), {},
      "Such are timestamps in nanoseconds, times of day and UUIDs. From pandas, write with coerce_timestamps='us'.");
}

}  // namespace

struct FileEngine::Instance {
  DatabaseHandle database = open_database(nullptr);
};

// A connection. One that ends in an error retires its database, which a damaged file may have left unusable.
class FileEngine::Link {
 public:
  explicit Link(FileEngine& engine, Descriptor file = {}) : engine_(engine), file_(std::move(file)) {
    const std::scoped_lock lock(engine.mutex_);
    instance_ = engine.instance_ ? engine.instance_ : std::make_shared<Instance>();
    duckdb_connection opened = nullptr;
    if (duckdb_connect(instance_->database.get(), &opened) != DuckDBSuccess) throw_unreadable("no connection");
    connection_.reset(opened);
    if (engine.instance_) return;
    // The cache goes by path, and a descriptor's number is soon another file's.
    Result result(throw_unreadable);
    result.check(duckdb_query(opened,
                              "SET enable_external_file_cache = false; SET GLOBAL TimeZone = 'UTC'; SET threads = 1; "
                              "SET temp_directory = ''",
                              result.get()));
    engine.instance_ = instance_;
  }

  template <typename Work>
  auto use(Work work) try {
    return work(connection_.get());
  } catch (const Error&) {
    const std::scoped_lock lock(engine_.mutex_);
    if (engine_.instance_ == instance_) engine_.instance_.reset();
    throw;
  }

  static RowSource::Reader read(FileEngine& engine, Descriptor file, const std::string& query,
                                std::vector<Field> columns) {
    auto link = std::make_shared<Link>(engine, std::move(file));
    link->use([&](duckdb_connection connection) {
      link->cursor_.emplace(connection, query, std::move(columns), throw_unreadable);
    });
    return [link](Row& row) { return link->use([&](duckdb_connection) { return link->cursor_->next(row); }); };
  }

 private:
  FileEngine& engine_;
  Descriptor file_;
  std::shared_ptr<Instance> instance_;
  Handle<duckdb_connection, duckdb_disconnect> connection_;
  std::optional<Cursor> cursor_;
};

RowSource::Reader FileEngine::lines(Descriptor file, bool is_gzip, const std::string& encoding) {
  // The separator is one that no text holds.
  const std::string query = fmt::format(
      "FROM read_csv({0}, auto_detect = false, header = false, columns = {{c0: 'VARCHAR'}}, delim = "
      "'\x01\x02\x03\x04', "
      "quote = '', escape = '', strict_mode = false, parallel = false, max_line_size = {1}, buffer_size = {2}, "
      "compression = '{3}', encoding = '{4}')",
      path_of(file), line_bytes_max, 2 * line_bytes_max, is_gzip ? "gzip" : "none", encoding);
  return Link::read(*this, std::move(file), query, {{"", Kind::string}});
}

std::vector<Field> FileEngine::parquet_columns(const Descriptor& file) {
  return Link(*this).use([&](duckdb_connection connection) {
    std::deque<bool> is_local;
    Cursor leaves(
        connection,
        fmt::format("SELECT coalesce(contains(logical_type, 'isAdjustedToUTC=0'), false) FROM parquet_schema({}) "
                    "WHERE type IS NOT NULL",
                    path_of(file)),
        {{"", Kind::boolean}}, throw_unreadable);
    for (Row row; leaves.next(row);) is_local.push_back(row[0].integer != 0);
    Result result(throw_unreadable);
    result.stream(connection, fmt::format("FROM read_parquet({}) LIMIT 0", path_of(file)));
    std::vector<Field> columns;
    for (idx_t i = 0; i < duckdb_column_count(result.get()); ++i) {
      const std::string name = duckdb_column_name(result.get(), i);
      columns.push_back(
          {name, spark_type(TypeHandle(duckdb_column_logical_type(result.get(), i)).get(), name, is_local)});
    }
    return columns;
  });
}

RowSource::Reader FileEngine::parquet_rows(Descriptor file, const std::vector<Field>& columns) {
  std::string query = "SELECT ";
  for (const Field& column : columns)
    query += fmt::format("CAST({} AS {}), ", in_quotes(column.name), cast_text(column.type));
  query += fmt::format("true FROM read_parquet({})", path_of(file));
  return Link::read(*this, std::move(file), query, columns);
}

}  // namespace rowcall::warehouse
