#pragma once

#include <functional>
#include <string>

#include "sql/terms/term.h"

namespace rowcall::sql {

// Gives the name of a DuckDB function that runs the term's kernel. Its arguments are the term's offset, as a BIGINT,
// and then the operands.
using KernelNamer = std::function<std::string(const Term&)>;

// DuckDB's SQL. Throws the Fault of a constant that cannot be computed.
std::string lower(const TermPtr& term, const KernelNamer& name_kernel);

// A string literal.
std::string lower_string(std::string_view text);

// Throws Error for the first and last DATE and TIMESTAMP, which DuckDB's functions take for infinity.
void check_finite_time(const Value& value, const Type& type);

// How DuckDB holds the type. A struct's fields are f0, f1 and so on, both kinds of timestamp are plain ones,
// intervals are whole numbers and a VARIANT is text.
std::string storage_type(const Type& type);

}  // namespace rowcall::sql
