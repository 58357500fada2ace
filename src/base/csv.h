#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/table.h"

// CSV for people, in which text that a spreadsheet would take for a formula stays text. NULL is an empty field, and
// empty text is a pair of quotes.
namespace rowcall {

// Excel needs it to read UTF-8.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string csv_line(const std::vector<std::optional<std::string>>& values);
// With a header. A row may lack the last columns.
std::string csv_lines(const Table& table);

}  // namespace rowcall
