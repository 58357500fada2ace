#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/table.h"

// What one attempt showed. A notebook has a cell for each of its own that ran; other tasks have one, with no source.
namespace rowcall::model {

struct Printed {
  std::string text;
  bool is_stderr = false;

  bool operator==(const Printed&) const = default;
};

// What is neither printed nor a table.
struct Displayed {
  std::string type;  // value (of a cell's last expression), html, image, or heading (round another notebook's output).
  std::string text;  // What a terminal shows.
  std::string content;  // The HTML, or a PNG in base64.

  bool operator==(const Displayed&) const = default;
};

using Shown = std::variant<Printed, Table, Displayed>;

struct CellOutput {
  std::string language;  // python, sql or md.
  std::string title;
  std::string source;
  std::vector<Shown> shown;  // In order.
  std::string error;         // In full: a traceback, or a SQL error with its caret.
  int number = 0;            // Among a notebook's cells that are not empty, or 0.
  Place start;

  bool operator==(const CellOutput&) const = default;
};

struct Output {
  std::vector<CellOutput> cells;
  std::optional<std::string> result;  // A notebook's exit value; "true" or "false" for a condition.
  bool cut = false;                   // Something was dropped at limits::output_bytes.

  bool operator==(const Output&) const = default;
};

// A SQL task's result, or a notebook's last `display`. Null if there is none.
template <typename MaybeConstOutput>
auto* last_table(MaybeConstOutput& output) {
  decltype(std::get_if<Table>(output.cells.data()->shown.data())) last = nullptr;
  for (auto& cell : output.cells) {
    for (auto& shown : cell.shown) {
      if (auto* table = std::get_if<Table>(&shown)) last = table;
    }
  }
  return last;
}

}  // namespace rowcall::model
