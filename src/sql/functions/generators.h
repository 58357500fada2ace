#pragma once

#include "sql/plan/bound_expression.h"

// A generator's expression has a struct of its columns as its type. Its one operand is an array with an element for
// each row: the value itself if there is one column, and a struct if there are more.
namespace rowcall::sql {

BoundPtr generator(const BoundPtr& rows, std::vector<Field> columns, Offset offset);
// Gives a row of NULLs where the generator gives none.
BoundPtr outer_generator(const BoundPtr& inner);
// The columns, given an expression that stands for one element of the array.
BoundList generated_columns(const BoundPtr& generator, const BoundPtr& element);

// Structs that DuckDB makes and takes apart itself, by position.
BoundPtr packed(const BoundList& fields, Offset offset);
BoundPtr unpacked(const BoundPtr& row, std::size_t index);

}  // namespace rowcall::sql
