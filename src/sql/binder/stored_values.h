#pragma once

#include "sql/catalog.h"
#include "sql/plan/bound_expression.h"

// How a value becomes a column's. Delta allows every cast that CAST does.
namespace rowcall::sql {

// UPDATE and MERGE assign, even where MERGE inserts. Their errors have other classes.
enum class Write { insert, assignment };

// The value as the column takes it, with the column's checks. A struct must have the column's fields, in any order.
BoundPtr stored_value(const BoundPtr& given, const ColumnDefinition& column, Write write);

// Whether Delta would read some values of the column back as NULL, as it does an empty partition value.
bool loses_empty_values(const Object& table, const ColumnDefinition& column);
// A stored value of such a column, as it would be read back.
BoundPtr partition_value(const BoundPtr& stored, const ColumnDefinition& column);

}  // namespace rowcall::sql
