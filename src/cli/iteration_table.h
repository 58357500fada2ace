#pragma once

#include <optional>
#include <vector>

#include "cli/text_table.h"
#include "service/storage/records.h"

namespace rowcall::cli {

// A loop's iterations with their rows' values, state, start and duration.
class IterationTable {
 public:
  // Columns for attempts and errors appear only where they say something.
  IterationTable(Console& console, bool shows_attempts, bool shows_errors, bool is_interrupted);

  bool add(const service::IterationRecord& iteration);
  void finish();

 private:
  Console& console_;
  bool shows_attempts_;
  bool shows_errors_;
  bool is_interrupted_;
  bool has_children_ = false;
  std::optional<ItemColumns> columns_;
  std::optional<TextTable> table_;
};

// The first few rows that a refresh added, changed or removed, after a line that counts them all.
void print_row_changes(Console& console, const std::vector<service::RowChange>& changes);

// Blank where there is nothing to say. A start on this day has no date.
std::string start_cell(Millis start);
std::string duration_cell(engine::State state, Millis start, Millis end);
// What was running when its owner died is not running now.
std::string state_cell(std::string_view state, bool is_interrupted);

}  // namespace rowcall::cli
