#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/references.h"

// Databricks' caps on values that are known only at run time. Rowcall has none of them, and warns of each.
namespace rowcall::service {

// Rows past this many cannot change what `input_excesses` finds for a SQL result.
inline constexpr std::int64_t databricks_rows_max = 1000;

// `items` are the first of the loop's `total` inputs: all of them, or more than Databricks keeps.
std::vector<std::string> input_excesses(const model::Task& loop, const std::vector<std::string>& items,
                                        std::int64_t total);

std::optional<std::string> argument_excess(const model::Task& task, const model::Arguments& arguments);

}  // namespace rowcall::service
