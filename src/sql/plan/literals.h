#pragma once

#include <string>

#include "sql/values/value.h"

// Values and types as DuckDB spells them.
namespace rowcall::sql {

std::string string_sql(std::string_view text);
std::string name_sql(std::string_view name);
// Always inside a cast, so that DuckDB neither chooses its type nor takes it for a column's position.
void append_literal(std::string& sql, const Value& value, const Type& type);
// The same for a value that is neither NULL nor nested, with `marker` in the place of the text that this gives.
std::string append_marker(std::string& sql, std::string_view marker, const Value& value, const Type& type);

// Throws Error for the first and last DATE and TIMESTAMP, which DuckDB's functions take for infinity.
void check_finite_time(const Value& value, const Type& type);

// How DuckDB holds the type. A struct's fields are f0, f1 and so on, both kinds of timestamp are plain ones,
// intervals are whole numbers and a VARIANT is text.
std::string storage_type(const Type& type);

}  // namespace rowcall::sql
