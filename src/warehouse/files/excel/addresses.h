#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rowcall::warehouse {

// Both count from 1.
struct CellPlace {
  std::int64_t row = 1;
  std::int64_t column = 1;
};
inline constexpr CellPlace last_cell{1'048'576, 16'384};

// As in B7 or $B$7.
std::optional<CellPlace> parse_cell(std::string_view text);
std::string cell_name(CellPlace place);

// The option dataAddress.
struct DataAddress {
  // Throws Error.
  static DataAddress parse(std::string_view text);

  std::string sheet;  // Empty for the first.
  CellPlace first;
  CellPlace last = last_cell;
  bool has_range = false;
};

}  // namespace rowcall::warehouse
