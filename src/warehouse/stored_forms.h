#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/table.h"
#include "sql/catalog.h"

// The JSON in which the warehouse keeps what is not rows. A change here needs a new format version.
namespace rowcall::warehouse {

std::string stored_form(const sql::Object& object);
std::string stored_form(const sql::SessionState& session);
// Without the rows of its FOR loops, which only the first receipt inside each loop holds.
std::string stored_form(const sql::ScriptState& script);
std::string stored_form(const Table& table);
std::string stored_form(const Problem& problem);

sql::ObjectPtr read_object(std::string_view stored);
sql::SessionState read_session(std::string_view stored);
sql::ScriptState read_script(std::string_view stored);
Table read_table(std::string_view stored);
Problem read_problem(std::string_view stored);

// The rows of a script's loops. Nothing if all have a receipt.
std::optional<std::string> stored_new_rows(const sql::ScriptState& script);
// Fills in the loops that lack their rows. Call it with the newest receipt first.
void read_rows(std::string_view stored, sql::ScriptState& script);

}  // namespace rowcall::warehouse
