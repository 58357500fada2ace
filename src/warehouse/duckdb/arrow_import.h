#pragma once

#include <duckdb.h>

#include "sql/values/type.h"

namespace rowcall::warehouse {

// Copies from an array such as `ArrowBatch` describes into a flat vector. Throws Error for a value that cannot be held.
void copy_from_arrow(const ArrowArray& array, idx_t first, idx_t count, duckdb_vector vector, const sql::Type& type);

}  // namespace rowcall::warehouse
