#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/variables.h"

// How far a script has come, in a receipt. A change here needs a new format version.
namespace rowcall::warehouse {

// Without the rows of its FOR loops, which only the first receipt inside each loop holds.
std::string stored_form(const sql::ScriptState& script);
sql::ScriptState read_script(std::string_view stored);

// Nothing if every loop's rows have a receipt.
std::optional<std::string> stored_new_rows(const sql::ScriptState& script);
// Fills in the loops that lack their rows. Call it with the newest receipt first.
void read_rows(std::string_view stored, sql::ScriptState& script);

}  // namespace rowcall::warehouse
