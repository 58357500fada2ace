#include "warehouse/files/excel/addresses.h"

#include <cctype>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"

namespace rowcall::warehouse {
namespace {

std::string unquoted(std::string_view name) {
  if (name.size() < 2 || !name.starts_with('\'') || !name.ends_with('\'')) return std::string(name);
  std::string result;
  for (std::size_t i = 1; i + 1 < name.size(); i += name.substr(i).starts_with("''") ? 2 : 1) result += name[i];
  return result;
}

}  // namespace

std::optional<CellPlace> parse_cell(std::string_view text) {
  CellPlace place{0, 0};
  if (text.starts_with('$')) text.remove_prefix(1);
  for (; !text.empty() && place.column <= last_cell.column; text.remove_prefix(1)) {
    const int letter = std::toupper(static_cast<unsigned char>(text[0]));
    if (letter < 'A' || letter > 'Z') break;
    place.column = place.column * 26 + (letter - 'A' + 1);
  }
  if (text.starts_with('$')) text.remove_prefix(1);
  place.row = parse_integer(text).value_or(0);
  if (place.row < 1 || place.row > last_cell.row || place.column < 1 || place.column > last_cell.column)
    return std::nullopt;
  return place;
}

std::string cell_name(CellPlace place) {
  std::string name = std::to_string(place.row);
  for (std::int64_t rest = place.column; rest > 0; rest = (rest - 1) / 26)
    name.insert(0, 1, static_cast<char>('A' + (rest - 1) % 26));
  return name;
}

DataAddress DataAddress::parse(std::string_view text) {
  // A sheet's name may hold an exclamation mark, but no colon.
  const std::size_t mark = text.rfind('!');
  const std::size_t start = mark == std::string_view::npos ? 0 : mark + 1;
  const std::size_t colon = text.find(':', start);
  if (colon == std::string_view::npos && (start == 0 || !parse_cell(text.substr(start)))) return {unquoted(text)};
  const auto first = parse_cell(text.substr(start, colon - start));
  const auto last = colon == std::string_view::npos ? std::nullopt : parse_cell(text.substr(colon + 1));
  if (!first || !last || last->row < first->row || last->column < first->column) {
    throw sql::unsupported(0, fmt::format("the dataAddress '{}'", first_characters(text, 100)),
                           "Give a sheet, a range from its top left to its bottom right cell, or both: Sheet1!B2:D10.");
  }
  return {unquoted(text.substr(0, start == 0 ? 0 : mark)), *first, *last, true};
}

}  // namespace rowcall::warehouse
