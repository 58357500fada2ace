#pragma once

#include <functional>

#include "sql/catalog.h"
#include "warehouse/databases/source.h"

// How each database's SQL is written.
namespace rowcall::warehouse {

// Makes a string literal of any text.
using Quote = std::function<std::string(std::string_view)>;

struct Dialect {
  const char* begin;
  const char* as_text;  // A column, {0}, in the database's own words. Null if those are not JDBC's.
  // Queries of the columns `s` and `t`, which are names of schemas and tables.
  const char* schemas;
  const char* tables;  // Also of `is_view`, which is Y or N.
  const char* keys;    // And of a column of the primary key, in order.
};

const Dialect& dialect_of(Engine engine);
std::string quoted_name(Engine engine, std::string_view name);
std::string quoted_path(Engine engine, const sql::Path& path);
// Throws Error if the database has no such value.
std::string literal_of(Engine engine, const sql::Value& value, const sql::Type& type, const Quote& quote);
// As Spark creates it. Throws Error if there is none.
std::string created_type(Engine engine, const sql::ColumnDefinition& column);

}  // namespace rowcall::warehouse
