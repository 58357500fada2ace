#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rowcall {

// What an attempt has done to one table, other object or path.
struct Written {
  std::string target;
  std::int64_t writes = 0;
  std::optional<std::int64_t> rows;  // Added, changed or deleted. Nothing where none were counted, as by a DROP.
  bool is_certain = true;            // A cluster does not say what became of a write that was cut off.

  bool operator==(const Written&) const = default;
};

void add_to(std::vector<Written>& all, const Written& more);

// "main.sales.orders (1,200 rows in 2 writes)"
std::string describe(const Written& written);
// The first few, on one line.
std::string describe(const std::vector<Written>& all);

}  // namespace rowcall
