#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/state.h"

// A loop's rows as values: what a column reads as, which rows a filter takes, and how two readings differ.
namespace rowcall::engine {

// A row's columns with their values as a user would type them: strings bare, anything else as JSON. An item that is
// not an object has the one column "input".
std::vector<std::pair<std::string, std::string>> columns_of(std::string_view row);

// COLUMN=VALUE or COLUMN!=VALUE terms. A row must match every column named, and any one of a column's wanted values.
class RowFilter {
 public:
  // Throws UsageError for a term of another form.
  explicit RowFilter(const std::vector<std::string>& terms);

  bool empty() const { return terms_.empty(); }
  bool matches(std::string_view row) const;
  // Throws UsageError if the filter names a column that none of the rows offered to `matches` had.
  void check_columns() const;

 private:
  struct Term {
    std::string column;
    std::vector<std::string> wanted;
    std::vector<std::string> unwanted;
    mutable bool was_found = false;
  };
  std::vector<Term> terms_;
  mutable std::vector<std::string> first_columns_;
};

// For each of the new rows, the position of the old row that it continues. Equal rows pair first, then rows that
// agree in the `key` columns, each in order. Throws Error if a row lacks a key column.
std::vector<std::optional<Index>> match_rows(const std::vector<std::string>& old_rows,
                                             const std::vector<std::string>& new_rows,
                                             const std::vector<std::string>& key);

// Whether the rows hold the same values, in whatever order of columns.
bool same_row(std::string_view left, std::string_view right);

}  // namespace rowcall::engine
