#pragma once

#include "sql/terms/term.h"

// A generator's term has a struct of its columns as its type. Its one operand is an array with an element for each
// row: the value itself if there is one column, and a struct if there are more.
namespace rowcall::sql {

TermPtr generator(const TermPtr& rows, std::vector<Field> columns, Offset offset);
// Gives a row of NULLs where the generator gives none.
TermPtr outer_generator(const TermPtr& inner);
// The columns, given a term that stands for one element of the array.
Terms generated_columns(const TermPtr& generator, const TermPtr& element);

// Structs that DuckDB makes and takes apart itself, by position.
TermPtr packed(const Terms& fields, Offset offset);
TermPtr unpacked(const TermPtr& row, std::size_t index);

}  // namespace rowcall::sql
