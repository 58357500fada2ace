#include "model/cell_places.h"

#include <charconv>
#include <set>

#include <fmt/format.h>

namespace rowcall::model {
namespace {

// Takes `lead` and a number from the start of the text, if it has both.
std::optional<int> take_number(std::string_view& text, std::string_view lead) {
  if (!text.starts_with(lead)) return std::nullopt;
  int number = 0;
  const auto [end, failure] = std::from_chars(text.begin() + lead.size(), text.end(), number);
  if (failure != std::errc()) return std::nullopt;
  text = {end, text.end()};
  return number;
}

std::optional<CellPlace> cell_at(std::string_view file, std::optional<int> line, const std::vector<CellOutput>& cells) {
  std::optional<CellPlace> found;
  for (const CellOutput& cell : cells) {
    if (line && cell.number > 0 && cell.start.file == file && cell.start.line <= *line)
      found = {cell.number, *line - cell.start.line + 1};
  }
  return found;
}

// Where `opening` is followed by `lead` and a line of the file.
std::string rewritten(std::string_view text, std::string_view opening, std::string_view lead, std::string_view file,
                      const std::vector<CellOutput>& cells) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(opening)) != std::string_view::npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at + opening.size());
    std::string_view rest = text;
    const auto place = cell_at(file, take_number(rest, lead), cells);
    result += place ? fmt::format("Cell {}, line {}", place->cell, place->line) : opening;
    if (!place) continue;
    take_number(rest, ":");  // The column, which counts a MAGIC prefix.
    text = rest;
  }
  return result.append(text);
}

}  // namespace

std::optional<CellPlace> place_in_cells(std::string_view place, const std::vector<CellOutput>& cells) {
  for (const CellOutput& cell : cells) {
    if (cell.number == 0 || !place.starts_with(cell.start.file)) continue;
    std::string_view rest = place.substr(cell.start.file.size());
    if (const auto found = cell_at(cell.start.file, take_number(rest, ":"), cells)) return found;
  }
  return std::nullopt;
}

std::string with_places_in_cells(std::string text, const std::vector<CellOutput>& cells) {
  std::set<std::string> files;
  for (const CellOutput& cell : cells) {
    if (cell.start.file.empty() || !files.insert(cell.start.file).second) continue;
    text = rewritten(text, fmt::format("File \"{}\"", cell.start.file), ", line ", cell.start.file, cells);
    text = rewritten(text, cell.start.file, ":", cell.start.file, cells);
  }
  return text;
}

}  // namespace rowcall::model
