#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "sql/source.h"

namespace rowcall::warehouse {

// The code for a table that was dropped between planning a query and running it.
inline constexpr std::string_view table_vanished = "CONCURRENT_TABLE_CHANGE";

inline Error canceled() { return {"CANCELED", "The statement was stopped."}; }

inline bool is_storage_failure(const Problem& problem) {
  return problem.code == "DISK_FULL" || problem.code == "WAREHOUSE_FAILURE";
}

// An exception cannot pass through DuckDB, so one from a function of ours travels as this text.
std::string smuggled(const std::exception& exception, sql::Offset offset);
std::string smuggled(const std::exception& exception);

// Throws DuckDB's error in Spark's expressions: a Fault if its place is known, and otherwise an Error.
[[noreturn]] void throw_failure(std::string_view message);

}  // namespace rowcall::warehouse
