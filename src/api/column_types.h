#pragma once

#include "base/json.h"
#include "base/table.h"

namespace rowcall::api {

// name, position, type_text, type_name, and a decimal's type_precision and type_scale.
Json column_json(const Column& column, std::size_t position);

}  // namespace rowcall::api
