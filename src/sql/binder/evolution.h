#pragma once

#include "sql/binder/scope.h"
#include "sql/catalog.h"

// Delta's rules for growing a table's types to take those of new rows. Fields go by name, in any case.
namespace rowcall::sql {

// What becomes of values of another type than the table's: INSERT casts all of them, MERGE those that a function's
// argument could be, and a DataFrame that overwrites with saveAsTable none.
enum class OtherTypes { cast, cast_implicitly, refused };

// Whether Delta's type widening can change a column from the one type to the other, neither of them nested.
bool widens(const Type& from, const Type& to);

// The columns that the table lacks, and those that would get new fields or, if it `evolves`, wider types. Throws Fault.
std::vector<Field> changed_columns(const Object& table, const Bindings& offered, OtherTypes others, bool evolves,
                                   Offset offset);

// These two look at every depth.
bool lacks_fields(const Type& given, const Type& wanted);
bool fields_line_up(const Type& given, const Type& wanted);

// The value with the fields of `wanted`, at any depth, and NULL in those that it lacks. It casts nothing.
BoundPtr with_fields_by_name(const BoundPtr& value, const Type& wanted);
// The same for a value of each column, where there is one.
BoundList with_fields_by_name(BoundList row, const Object& table);
// The same, but a field that it lacks keeps what `old` has, unless it is in an array or a map.
BoundPtr with_fields_kept(const BoundPtr& value, const BoundPtr& old);
// The value with each field named as the one at its place in `wanted`.
BoundPtr with_fields_by_position(const BoundPtr& value, const Type& wanted);

}  // namespace rowcall::sql
