#pragma once

#include <cstddef>
#include <string_view>

#include "sql/source.h"

namespace rowcall::sql {

// Brackets, calls, operators, joins and WITH entries count one level each. Chains of AND, OR, || or one set operator
// count once, however long. The limit keeps every walk of the tree, DuckDB's too, well inside a thread's stack.
inline constexpr int nesting_limit = 256;
inline constexpr int levels_per_query = 4;
// Nested views, NULLIF, BETWEEN and struct() can each double what a statement expands to.
inline constexpr std::size_t expression_parts_limit = 1'000'000;
inline constexpr std::size_t type_parts_limit = 10'000;
inline constexpr int expression_height_limit = 4 * nesting_limit;
// A longer array is cheaper to compute again than to spell out for DuckDB.
inline constexpr std::size_t folded_items_limit = 1000;
inline constexpr int view_uses_limit = 1000;
inline constexpr std::size_t grouping_sets_limit = 4096;
inline constexpr std::size_t pivot_columns_limit = 10'000;
// Spark's own. A query can lift both.
inline constexpr int recursion_levels_limit = 100;
inline constexpr int recursion_rows_limit = 1'000'000;
inline constexpr std::size_t printed_bytes_limit = std::size_t{512} * 1024 * 1024;
// For functions such as repeat, whose result can dwarf their arguments.
inline constexpr std::size_t made_string_bytes_limit = std::size_t{256} * 1024 * 1024;

// A script holds them in memory, and in a receipt.
inline constexpr std::size_t for_rows_limit = 1'000'000;
inline constexpr std::size_t made_array_elements_limit = 1'000'000;

// Counts levels of nesting for as long as it lives.
class Nesting {
 public:
  Nesting(int& depth, Offset offset, std::size_t levels = 1) : depth_(depth), levels_(static_cast<int>(levels)) {
    if (depth + levels > nesting_limit) throw too_complex(offset, "levels of nesting", nesting_limit);
    depth += levels_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { depth_ -= levels_; }

 private:
  int& depth_;
  int levels_;
};

}  // namespace rowcall::sql
