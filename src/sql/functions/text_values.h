#pragma once

#include <optional>
#include <string>

#include "sql/values/date_pattern.h"
#include "sql/values/value.h"

// Text to values and types, by the rules of Spark's CSV reader, which are stricter than a cast.
namespace rowcall::sql {

// Nothing if it does not fit.
std::optional<Value> value_of(const std::string& text, const Type& type, const TimeFormats& times);
// Makes the type, which at first is VOID, the narrowest that holds the text too.
void widen_type(Type& so_far, const std::string& text, const TimeFormats& times);
// Of digits with perhaps a sign: INT, BIGINT, DECIMAL or DOUBLE.
Type whole_number_type(const std::string& text);
// Of two inferred types. STRING if no other holds both.
Type wider(const Type& left, const Type& right);

}  // namespace rowcall::sql
