#pragma once

#include <string>
#include <vector>

#include "sql/catalog.h"

namespace rowcall::sql {

// What Databricks would refuse in a table's new definition, as sentences for Plan::unportable. `before` is null for a
// new table.
std::vector<std::string> unportable_columns(const Object& table, const Object* before);

// `what` starts the sentence.
std::string needs_property(std::string_view what, const Object& table, std::string_view key, std::string_view value);

}  // namespace rowcall::sql
