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
std::string stored_form(const Table& table);
std::string stored_form(const Problem& problem);

sql::ObjectPtr read_object(std::string_view stored);
sql::SessionState read_session(std::string_view stored);
Table read_table(std::string_view stored);
Problem read_problem(std::string_view stored);

}  // namespace rowcall::warehouse
