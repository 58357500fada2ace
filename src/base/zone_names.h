#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The ways in which Java lets a time zone be written.
namespace rowcall {

// What an abbreviation stands for. Any other name comes back as it is.
std::string_view zone_in_full(std::string_view name);
// In microseconds, if the name is that of an offset.
std::optional<std::int64_t> fixed_offset(std::string_view name);
// A region, UTC or +HH:MM, which is all that Arrow's readers know. An offset with seconds becomes UTC.
std::string standard_zone_name(std::string_view name);

}  // namespace rowcall
