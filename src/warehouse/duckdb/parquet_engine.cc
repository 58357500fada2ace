#include "warehouse/duckdb/parquet_engine.h"

#include <deque>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/plan/literals.h"
#include "warehouse/duckdb/database.h"
#include "warehouse/duckdb/interrupter.h"
#include "warehouse/duckdb/result.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Type;

[[noreturn]] void throw_unreadable(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  std::string_view cause = line_at(message, 1);
  if (message.starts_with("INTERRUPT")) throw canceled();
  if (says("No magic bytes") || says("too small to be a Parquet"))
    throw Error("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "It is not Parquet, or it is cut short.");
  if (const std::size_t start = cause.find("Error: "); start != std::string_view::npos) cause.remove_prefix(start + 7);
  throw Error("FAILED_READ_FILE.NO_HINT", printable(cause));
}

std::string paths_of(std::span<const Descriptor> files) {
  std::vector<std::string> paths;
  for (const Descriptor& file : files) paths.push_back(fmt::format("'/proc/self/fd/{}'", file.get()));
  return "[" + join(paths, ", ") + "]";
}

// The type as DuckDB spells it for a cast, which matches the fields of structs by name.
std::string cast_text(const Type& type) {
  if (type.is(Kind::array)) return cast_text(type.child(0)) + "[]";
  if (type.is(Kind::map)) return fmt::format("MAP({}, {})", cast_text(type.child(0)), cast_text(type.child(1)));
  if (!type.is(Kind::structure)) return storage_type(type);
  std::vector<std::string> fields;
  for (const Field& field : type.fields()) fields.push_back(sql::name_sql(field.name) + " " + cast_text(field.type));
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

struct ParquetEngine::Instance {
  DatabaseHandle database = open_database(nullptr);
};

// A connection. One that ends in an error retires its database, which a damaged file may have left unusable.
class ParquetEngine::Link {
 public:
  explicit Link(ParquetEngine& engine, std::vector<Descriptor> files = {}, const std::stop_token& stop = {})
      : engine_(engine), files_(std::move(files)) {
    const std::scoped_lock lock(engine.mutex_);
    instance_ = engine.instance_ ? engine.instance_ : std::make_shared<Instance>();
    duckdb_connection opened = nullptr;
    if (duckdb_connect(instance_->database.get(), &opened) != DuckDBSuccess) throw_unreadable("no connection");
    connection_.reset(opened);
    on_stop_.emplace(opened, stop);
    if (engine.instance_) return;
    // The cache goes by path, and a descriptor's number is soon another file's.
    Result result(throw_unreadable);
    result.check(duckdb_query(opened,
                              "SET enable_external_file_cache = false; SET GLOBAL TimeZone = 'UTC'; "
                              "SET temp_directory = ''",
                              result.get()));
    engine.instance_ = instance_;
  }

  template <typename Work>
  auto use(Work work) try {
    return work(*result_);
  } catch (const Error&) {
    const std::scoped_lock lock(engine_.mutex_);
    if (engine_.instance_ == instance_) engine_.instance_.reset();
    throw;
  }

  void begin(const std::string& query) {
    result_.emplace(throw_unreadable);
    use([&](Result& result) { result.stream(prepare(connection_.get(), query, throw_unreadable)); });
  }

  // DuckDB streams a result in pieces as small as a filter leaves them, at a cost for each. So this has it gather
  // the rows, and gives false if they turn out to be many.
  // A sequence counts them, since a LIMIT would leave the work to one thread.
  bool gather(const std::string& query) {
    const std::string counted =
        fmt::format("CREATE TEMPORARY SEQUENCE rows MAXVALUE 50000; SELECT *, nextval('rows') FROM ({})", query);
    return duckdb_query(connection_.get(), counted.c_str(), result_.emplace(throw_unreadable).get()) == DuckDBSuccess;
  }

 private:
  ParquetEngine& engine_;
  std::vector<Descriptor> files_;
  std::shared_ptr<Instance> instance_;
  Handle<duckdb_connection, duckdb_disconnect> connection_;
  std::optional<Interrupter> on_stop_;
  std::optional<Result> result_;
};

std::vector<ParquetEngine::Schema> ParquetEngine::schemas(const std::vector<Descriptor>& files) {
  struct Footer {
    std::string elements;
    std::deque<bool> is_local;
  };
  std::map<std::string, Footer> footers;  // By descriptor.
  Link link(*this);
  link.begin(fmt::format(
      "SELECT file_name[15:], type IS NOT NULL, contains(logical_type, 'isAdjustedToUTC=0'), "
      "concat_ws(' ', length(name), name, type, type_length, repetition_type, num_children, converted_type, scale, "
      "precision, logical_type, '') FROM parquet_schema({})",
      paths_of(files)));
  link.use([&](Result& result) {
    result.read({{"", Kind::string}, {"", Kind::boolean}, {"", Kind::boolean}, {"", Kind::string}},
                [&](const Row& row) {
                  Footer& footer = footers[row[0].text];
                  footer.elements += row[3].text;
                  if (row[1].integer != 0) footer.is_local.push_back(row[2].integer != 0);
                  return true;
                });
  });
  std::map<std::string, Schema> known;
  std::vector<Schema> schemas;
  for (const Descriptor& file : files) {
    Footer& footer = footers[std::to_string(file.get())];
    Schema& schema = known[footer.elements];
    if (!schema) {
      link.begin(fmt::format("FROM read_parquet({}) LIMIT 0", paths_of({&file, 1})));
      std::vector<Field> columns;
      link.use([&](Result& result) {
        for (idx_t i = 0; i < duckdb_column_count(result.get()); ++i) {
          const std::string name = duckdb_column_name(result.get(), i);
          columns.push_back(
              {name, spark_type(TypeHandle(duckdb_column_logical_type(result.get(), i)).get(), name, footer.is_local)});
        }
      });
      schema = std::make_shared<const std::vector<Field>>(std::move(columns));
    }
    schemas.push_back(schema);
  }
  return schemas;
}

BatchReader ParquetEngine::read(std::vector<Descriptor> files, const std::vector<Field>& schema,
                                const std::vector<std::size_t>& columns, std::vector<sql::ColumnFilter> filters,
                                Numbering numbering, const std::stop_token& stop) {
  const std::string paths = paths_of(files);
  const bool numbers_files = numbering != Numbering::none && files.size() > 1;
  const bool numbers_rows = numbering == Numbering::rows;
  auto link = std::make_shared<Link>(*this, std::move(files), stop);
  if (!filters.empty()) {
    // DuckDB trusts ranges that old writers took in another order, and those of INT96, which has none.
    link->begin(fmt::format(
        "SELECT path_in_schema FROM parquet_metadata({}) WHERE type = 'INT96' OR "
        "(stats_min_value IS NULL OR stats_max_value IS NULL) AND coalesce(stats_min, stats_max) IS NOT NULL",
        paths));
    link->use([&](Result& result) {
      result.read({{"", Kind::string}}, [&](const Row& row) {
        std::erase_if(filters, [&](const auto& filter) { return schema[filter.column].name == row[0].text; });
        return !filters.empty();
      });
    });
  }
  std::string query = "SELECT ";
  for (const std::size_t column : columns)
    query += fmt::format("CAST({} AS {}), ", sql::name_sql(schema[column].name), cast_text(schema[column].type));
  // No column of a user's has that name.
  query += fmt::format("({1}::BIGINT << {3}){4} FROM read_parquet({0}{2}{5}) WHERE true", paths,
                       numbers_files ? fmt::format("(list_position({}, \"\x01\") - 1)", paths) : "0",
                       numbers_files ? ", filename = '\x01'" : "", row_bits, numbers_rows ? " + file_row_number" : "",
                       numbers_rows ? ", file_row_number = true" : "");
  for (const sql::ColumnFilter& filter : filters) {
    query += fmt::format(" AND {} {} (", sql::name_sql(schema[filter.column].name), sql::test_sql(filter.test));
    for (const sql::Value& constant : filter.constants) {
      sql::append_literal(query, constant, filter.type);
      query += &constant == &filter.constants.back() ? ")" : ", ";
    }
  }
  if (filters.empty() || !link->gather(query)) link->begin(query);
  return [link]() -> std::optional<Batch> {
    Chunk chunk = link->use([](Result& result) { return result.next(); });
    return chunk ? std::optional(Batch(std::move(chunk))) : std::nullopt;
  };
}

}  // namespace rowcall::warehouse
