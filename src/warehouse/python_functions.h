#pragma once

#include <optional>
#include <stop_token>

#include "base/sandbox.h"
#include "warehouse/duckdb/registry.h"

namespace rowcall::warehouse {

// A registered function that computes one of CREATE FUNCTION ... LANGUAGE PYTHON. Its first call starts a Python of its
// own, which ends with it.
sql::ObjectPtr python_function(Registry& registry, const sql::Object& routine, const std::optional<Sandbox>& sandbox,
                               const std::stop_token& stop);

}  // namespace rowcall::warehouse
