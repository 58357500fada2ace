#pragma once

#include <arrow/c/abi.h>

#include "base/table.h"
#include "sql/values/value.h"

namespace rowcall::warehouse {

std::vector<sql::Field> fields_of(const std::vector<Column>& columns);

// One item of a valid array in the layout that `ArrowBatch` describes.
sql::Value arrow_value(const ArrowArray& array, const sql::Type& type, std::size_t row);

}  // namespace rowcall::warehouse
