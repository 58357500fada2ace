#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Patterns such as yyyy-MM-dd HH:mm, in UTC and English. Both throw Error for a letter that Rowcall lacks.
namespace rowcall::sql {

std::string format_timestamp(std::int64_t micros, std::string_view pattern);
std::optional<std::int64_t> read_timestamp(std::string_view text, std::string_view pattern);

}  // namespace rowcall::sql
