#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/output.h"

// An error counts the lines of a notebook's file. Someone who sees only cells needs them counted there.
namespace rowcall::model {

struct CellPlace {
  int cell = 0;
  int line = 0;
};

// Of "FILE:LINE" or "FILE:LINE:COLUMN". Nothing if it is in none of the cells.
std::optional<CellPlace> place_in_cells(std::string_view place, const std::vector<CellOutput>& cells);
// Rewrites each such place, and each of a traceback.
std::string with_places_in_cells(std::string text, const std::vector<CellOutput>& cells);

}  // namespace rowcall::model
