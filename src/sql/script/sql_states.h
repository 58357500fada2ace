#pragma once

#include <optional>
#include <string_view>

namespace rowcall::sql {

inline constexpr std::string_view general_sql_state = "HY000";

// The SQLSTATE of an error class, which may have a subclass. Nothing if neither Spark nor Rowcall has such a class.
std::optional<std::string_view> find_sql_state(std::string_view error_class);

}  // namespace rowcall::sql
