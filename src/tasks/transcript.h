#pragma once

#include <array>
#include <mutex>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "model/output.h"
#include "warehouse/session.h"

namespace rowcall::tasks {

// Fills in an attempt's output as it happens. It keeps valid UTF-8 only, and no more than limits::output_bytes.
class Transcript {
 public:
  explicit Transcript(model::Output& output) : output_(output) {}

  // Another thread may read the output while it holds this.
  std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }
  // Gives the output so far, and starts again.
  model::Output take();

  void begin_cell(model::CellOutput cell);
  // A character may be split between two calls.
  void print(std::string_view bytes, bool is_stderr);
  // Kept or not.
  std::size_t printed_bytes() const { return printed_bytes_; }
  // The limit under which to fetch the next table.
  warehouse::RowLimit room_for_rows() const { return {limits::output_table_rows, room_}; }
  void show(Table table);
  // Whole or not at all.
  void show(model::Displayed displayed);
  // Adds what another notebook showed to this cell.
  void adopt(std::vector<model::CellOutput> cells, bool is_cut);
  // Keeps the cell's first error.
  void fail(std::string error);
  // Call it last: it keeps what is left of split characters.
  void end_cell();

 private:
  void keep(std::string_view bytes, bool is_stderr);
  model::CellOutput& cell();

  mutable std::recursive_mutex mutex_;
  model::Output& output_;
  std::size_t room_ = limits::output_bytes;
  std::size_t printed_bytes_ = 0;
  std::array<std::string, 2> unfinished_;  // For each stream, the start of a character.
};

}  // namespace rowcall::tasks
