#pragma once

#include "sql/plan/bound_expression.h"

namespace rowcall::sql {

// Whether it stands for the position of the row, from 0, until its SELECT puts that in its place. One that is left, as
// in an UPDATE or an aggregate, gives a number that no other row gets, or refuses the seed that it belongs to.
bool is_row_position(const BoundExpression& expr);

}  // namespace rowcall::sql
