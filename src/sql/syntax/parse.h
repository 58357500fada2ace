#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/syntax/syntax.h"

namespace rowcall::sql {

// For text that is not part of the script: every node and Fault gets the offset `at`.
QueryPtr parse_query(std::string_view text, const Arguments& arguments, Offset at);
// Throws Fault if it does not fit the type.
Value argument_value(const Argument& given, const Type& type, Offset at);
Type parse_type(std::string_view text, Offset at);
// A type, or the fields of a struct: "id INT, name STRING".
Type parse_schema(std::string_view text, Offset at);
// "amount DECIMAL(10, 2), items.element.count INT"
using Hint = std::pair<std::vector<std::string>, Type>;
std::vector<Hint> parse_hints(std::string_view text, Offset at);
std::vector<std::string> parse_name(std::string_view text, Offset at);

}  // namespace rowcall::sql
