#pragma once

#include <optional>
#include <string_view>

#include "sql/terms/term.h"

// Spark's ANSI rules for bringing values to a type.
namespace rowcall::sql {

Fault type_mismatch(Offset offset, std::string_view subclass, std::string message);

// The narrowest DECIMAL that holds every value of an integral or DECIMAL type.
Type as_decimal(const Type& type);

// What a function that expects some DECIMAL makes of any type.
Type implicit_decimal(const Type& type);

// Whether a STRING may stand for the other type. It may not in the rows of VALUES.
enum class Strings { promote, keep };
std::optional<Type> common_type(const Type& left, const Type& right, Strings strings = Strings::promote);
// Casts all to their common type, and returns it. `user` names what needs this, for the error.
Type unify(Terms& terms, Offset offset, std::string_view user);

// Whether a function that expects `to` takes `from`.
bool casts_implicitly(const Type& from, const Type& to);

TermPtr cast(const TermPtr& term, const Type& to, Offset offset);
inline TermPtr cast(const TermPtr& term, const Type& to) { return cast(term, to, term->offset); }
TermPtr try_cast(const TermPtr& term, const Type& to, Offset offset);

// Gives back a term whose values are to be grouped. Spark ignores the order of a map's entries, and DuckDB does not.
TermPtr group_key(TermPtr term);
// A term that DuckDB sorts as Spark sorts the given one. They differ over NULLs inside arrays and structs.
TermPtr sort_key(const TermPtr& term);

}  // namespace rowcall::sql
