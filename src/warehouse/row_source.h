#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sql/values/value.h"

namespace rowcall::warehouse {

using Row = std::vector<sql::Value>;

// Rows that DuckDB does not store.
struct RowSource {
  // Fills in the next row, or gives false. It is called from any thread, but from one at a time.
  using Reader = std::function<bool(Row&)>;
  struct Wanted {
    std::vector<bool> columns;  // The others may be left as they are.
    std::optional<std::int64_t> run_id;
  };

  std::vector<sql::Field> columns;
  std::function<Reader(const Wanted&)> open;
};

}  // namespace rowcall::warehouse
