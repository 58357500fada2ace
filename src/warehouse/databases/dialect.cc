#include "warehouse/databases/dialect.h"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "sql/values/datetime.h"
#include "sql/values/decimal.h"
#include "warehouse/databases/drivers.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;

constexpr std::array<Dialect, 4> dialects{{
    {"BEGIN", "CASE WHEN num_nulls({0}) = 0 THEN format('%s', {0}) END",
     "SELECT nspname AS s FROM pg_catalog.pg_namespace WHERE has_schema_privilege(oid, 'USAGE') "
     "AND nspname !~ '^(pg_toast|pg_temp_|information_schema$)'",
     "SELECT nspname AS s, relname AS t, CASE WHEN relkind IN ('r', 'p') AND NOT relispartition THEN 'N' ELSE 'Y' END "
     "AS is_view "
     "FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', "
     "'m', 'f') "
     "AND has_schema_privilege(n.oid, 'USAGE') AND nspname !~ '^(pg_toast|pg_temp_|information_schema$)'",
     "SELECT nspname, relname, attname FROM pg_catalog.pg_constraint JOIN pg_catalog.pg_class c ON c.oid = conrelid "
     "JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace JOIN pg_catalog.pg_attribute ON attrelid = c.oid "
     "AND attnum = ANY(conkey) WHERE contype = 'p' ORDER BY array_position(conkey, attnum)"},
    {"START TRANSACTION", "CAST({0} AS CHAR)",
     "SELECT schema_name AS s FROM information_schema.schemata WHERE schema_name <> 'information_schema'",
     "SELECT table_schema AS s, table_name AS t, if(table_type LIKE '%VIEW', 'Y', 'N') AS is_view "
     "FROM information_schema.tables WHERE table_schema <> 'information_schema'",
     "SELECT table_schema, table_name, column_name FROM information_schema.statistics WHERE index_name = 'PRIMARY' "
     "ORDER BY seq_in_index"},
    {"BEGIN IMMEDIATE", "CAST({0} AS TEXT)", "SELECT 'main' AS s",
     "SELECT 'main' AS s, name AS t, iif(type = 'view', 'Y', 'N') AS is_view FROM sqlite_schema "
     "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
     "SELECT 'main', t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND pk > "
     "0 ORDER BY pk"},
    {"BEGIN TRANSACTION", nullptr,
     "SELECT name AS s FROM sys.schemas WHERE name <> 'INFORMATION_SCHEMA' AND schema_id < 16384",
     "SELECT SCHEMA_NAME(schema_id) AS s, name AS t, CASE type WHEN 'U' THEN 'N' ELSE 'Y' END AS is_view "
     "FROM sys.all_objects WHERE type IN ('U', 'V') AND SCHEMA_NAME(schema_id) <> 'INFORMATION_SCHEMA'",
     "SELECT OBJECT_SCHEMA_NAME(i.object_id), OBJECT_NAME(i.object_id), COL_NAME(c.object_id, c.column_id) FROM "
     "sys.indexes i "
     "JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id WHERE i.is_primary_key = 1 "
     "ORDER BY c.key_ordinal"},
}};

// In the order of Engine.
const std::map<Kind, std::array<const char*, 4>> type_names{
    {Kind::boolean, {"BOOLEAN", "BIT(1)", "BOOLEAN", "BIT"}},
    {Kind::int8, {"SMALLINT", "TINYINT", "INTEGER", "SMALLINT"}},
    {Kind::int16, {"SMALLINT", "SMALLINT", "INTEGER", "SMALLINT"}},
    {Kind::int32, {"INTEGER", "INTEGER", "INTEGER", "INTEGER"}},
    {Kind::int64, {"BIGINT", "BIGINT", "BIGINT", "BIGINT"}},
    {Kind::float32, {"FLOAT4", "FLOAT", "REAL", "REAL"}},
    {Kind::float64, {"FLOAT8", "DOUBLE PRECISION", "DOUBLE PRECISION", "DOUBLE PRECISION"}},
    {Kind::string, {"TEXT", "LONGTEXT", "TEXT", "NVARCHAR(MAX)"}},
    {Kind::binary, {"BYTEA", "BLOB", "BLOB", "VARBINARY(MAX)"}},
    {Kind::date, {"DATE", "DATE", "DATE", "DATE"}},
    {Kind::timestamp_ntz, {"TIMESTAMP", "DATETIME", "TIMESTAMP", "DATETIME"}},
    {Kind::timestamp, {"TIMESTAMP WITH TIME ZONE", "TIMESTAMP", "TIMESTAMP", "DATETIME"}}};

Error cannot_hold(const Value& value, const Type& type) {
  return database_error(fmt::format("it cannot be given the value {}", to_sql(value, type)));
}

std::string time_literal(Engine engine, const Value& value, const Type& type) {
  const bool is_date = type.is(Kind::date);
  const std::int64_t year = sql::to_civil(is_date ? value.int64() : sql::day_of(value.int64())).year;
  if (year < 1 || year > 9999) throw cannot_hold(value, type);
  const std::string text = is_date ? sql::date_text(value.int64()) : sql::timestamp_text(value.int64());
  if (engine == Engine::sqlserver) return fmt::format("CAST('{}' AS {})", text, is_date ? "date" : "datetime2");
  return fmt::format("'{}{}'", text, engine == Engine::postgresql && type.is(Kind::timestamp) ? "+00" : "");
}

std::string real_literal(Engine engine, const Value& value, const Type& type) {
  const std::string text = to_text(value, type);
  if (engine == Engine::postgresql) return fmt::format("'{}'::{}", text, type_names.at(type.kind())[0]);
  if (!std::isfinite(value.real)) throw cannot_hold(value, type);
  return text.find('E') == std::string::npos ? text + "E0" : text;
}

}  // namespace

const Dialect& dialect_of(Engine engine) { return dialects.at(static_cast<std::size_t>(engine)); }

std::string quoted_name(Engine engine, std::string_view name) {
  if (name.find('\0') != std::string_view::npos) throw database_error("a name cannot hold the character NUL");
  const char sign = engine == Engine::mysql ? '`' : '"';
  std::string quoted(1, sign);
  for (const char c : name) quoted.append(c == sign ? 2 : 1, c);
  return quoted + sign;
}

std::string quoted_path(Engine engine, const sql::Path& path) {
  return join(sql::mapped(path, [&](const std::string& part) { return quoted_name(engine, part); }), ".");
}

std::string literal_of(Engine engine, const Value& value, const Type& type, const Quote& quote) {
  const bool is_postgresql = engine == Engine::postgresql;
  if (value.is_null)
    return engine == Engine::sqlserver && type.is(Kind::binary) ? "CAST(NULL AS varbinary(1))" : "NULL";
  if (type.is_datetime()) return time_literal(engine, value, type);
  if (type.is_floating()) return real_literal(engine, value, type);
  switch (type.kind()) {
    case Kind::boolean:
      return is_postgresql ? to_text(value, type) : value.integer != 0 ? "1" : "0";
    case Kind::string:
      return quote(value.text);
    case Kind::binary:
      if (is_postgresql) return fmt::format("decode('{}', 'hex')", sql::to_hex(value.text));
      return engine == Engine::sqlserver ? "0x" + sql::to_hex(value.text)
                                         : fmt::format("X'{}'", sql::to_hex(value.text));
    case Kind::array: {
      const auto item = [&](const Value& each) { return literal_of(engine, each, type.child(0), quote); };
      return fmt::format("ARRAY[{}]::{}", join(sql::mapped(value.items, item), ", "), created_type(engine, {"", type}));
    }
    default: {
      std::string text = sql::decimal_text(value.integer, type.scale());
      // SQLite would keep it as a double.
      constexpr std::size_t exact_digits = 15;
      const bool is_whole = type.scale() == 0 && sql::in_range(value.integer, Kind::int64);
      const std::string digits = engine == Engine::sqlite && !is_whole ? sql::Digits::parse(text)->digits : "";
      if (digits.find_last_not_of('0') + 1 > exact_digits) throw cannot_hold(value, type);
      return text;
    }
  }
}

std::string created_type(Engine engine, const sql::ColumnDefinition& column) {
  const Type& type = column.type;
  if (type.padding() > 0) return fmt::format("CHAR({})", type.padding());
  if (column.max_length > 0) return fmt::format("VARCHAR({})", column.max_length);
  if (type.is(Kind::decimal)) return fmt::format("DECIMAL({},{})", type.precision(), type.scale());
  if (const auto found = type_names.find(type.kind()); found != type_names.end())
    return found->second.at(static_cast<std::size_t>(engine));
  if (type.is(Kind::array) && engine == Engine::postgresql)
    return created_type(engine, {column.name, type.child(0)}) + "[]";
  throw Error(
      "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
      fmt::format("The database has no type for {}, which is in the column `{}`.", to_string(type), column.name), {},
      "Cast it to STRING, or use to_json.");
}

}  // namespace rowcall::warehouse
