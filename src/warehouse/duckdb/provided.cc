#include "warehouse/duckdb/provided.h"

#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/duckdb/vectors.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;
using Tables = std::vector<ProvidedTable>;

struct Request {
  const ProvidedTable& table;
  std::optional<std::int64_t> run_id;
  std::vector<sql::Field> columns;
};

struct Scan {
  ProvidedTable::Reader reader;
  bool has_ended = false;
};

std::optional<std::int64_t> argument(duckdb_bind_info info, idx_t index) {
  const Handle<duckdb_value, duckdb_destroy_value> value(duckdb_bind_get_parameter(info, index));
  return duckdb_is_null_value(value.get()) ? std::nullopt : std::optional(duckdb_get_int64(value.get()));
}

void bind(duckdb_bind_info info) {
  const Handover handover;

  const ProvidedTable& table = static_cast<const Tables*>(duckdb_bind_get_extra_info(info))->at(*argument(info, 0));
  auto request = std::make_unique<Request>(Request{table, argument(info, 1), typed_columns(table)});
  NumberedTypes layout(request->columns, 'c');
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    duckdb_bind_add_result_column(info, layout.names()[i], layout.types()[i]);
  duckdb_bind_set_bind_data(info, request.release(), delete_as<Request>);
}

void begin(duckdb_init_info info) {
  const Handover handover;
  duckdb_init_set_init_data(info, new Scan, delete_as<Scan>);
}

Value typed(std::optional<std::string> text, const sql::Type& type) {
  if (!text) return {};
  const Value value = Value::of_text(*std::move(text));
  if (!type.is(Kind::timestamp)) return cast_value(value, Kind::string, type);
  return Value::of_integer(cast_value(value, Kind::string, Kind::int64).integer * 1000);
}

void read(duckdb_function_info info, duckdb_data_chunk output) {
  const Handover handover;

  const auto& request = *static_cast<const Request*>(duckdb_function_get_bind_data(info));
  auto& scan = *static_cast<Scan*>(duckdb_function_get_init_data(info));
  try {
    if (!scan.reader) scan.reader = request.table.open(request.run_id);
    idx_t count = 0;
    for (ProvidedTable::Row row; count < duckdb_vector_size() && !scan.has_ended; ++count) {
      scan.has_ended = !scan.reader(row);
      if (scan.has_ended) break;
      for (std::size_t i = 0; i < request.columns.size(); ++i) {
        const sql::Type& type = request.columns[i].type;
        write_value(duckdb_data_chunk_get_vector(output, i), type, count, typed(std::move(row.at(i)), type));
      }
    }
    duckdb_data_chunk_set_size(output, count);
  } catch (const std::exception& exception) {
    duckdb_function_set_error(info, smuggled(exception).c_str());
  }
}

}  // namespace

std::vector<sql::Field> typed_columns(const ProvidedTable& table) {
  std::vector<sql::Field> fields;
  fields.reserve(table.columns.size());
  for (const Column& column : table.columns) fields.push_back({column.name, sql::parse_type(column.type, 0)});
  return fields;
}

void register_provided_tables(Database& database, Tables tables) {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> owner(duckdb_create_table_function());
  duckdb_table_function function = owner.get();
  duckdb_table_function_set_name(function, "provided");
  for (int i = 0; i < 2; ++i) duckdb_table_function_add_parameter(function, logical_type(Kind::int64).get());
  duckdb_table_function_set_extra_info(function, new Tables(std::move(tables)), delete_as<Tables>);
  duckdb_table_function_set_bind(function, bind);
  duckdb_table_function_set_init(function, begin);
  duckdb_table_function_set_function(function, read);
  INVARIANT(duckdb_register_table_function(Connection(database).get(), function) == DuckDBSuccess);
}

}  // namespace rowcall::warehouse
