#pragma once

#include <string>
#include <vector>

namespace rowcall {

struct Column {
  std::string name;
  std::string type;  // As Databricks SQL writes it: BIGINT, DECIMAL(10,2), ARRAY<STRING>.

  bool operator==(const Column&) const = default;
};

// A query's result. Each row is the text of a compact JSON object, so that numbers keep every digit, columns keep
// their order and two of one name both appear. Dates and timestamps are ISO 8601 strings, binary is base64, and
// the floats that JSON lacks are "NaN", "Infinity" and "-Infinity".
struct Table {
  std::vector<Column> columns;
  std::vector<std::string> rows;
  bool cut = false;  // The result had more rows than these.

  bool operator==(const Table&) const = default;
};

}  // namespace rowcall
