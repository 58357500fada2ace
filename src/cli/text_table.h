#pragma once

#include <string>
#include <vector>

#include "base/table.h"
#include "cli/console.h"

namespace rowcall::cli {

enum class Look { text, number, state };

struct Heading {
  std::string title;
  Look look = Look::text;
};

// Aligned columns on standard output. On a terminal they are cut to fit; in a pipe no value is ever cut.
// Widths are taken from the first rows, so a table of any length streams.
class TextTable {
 public:
  TextTable(Console& console, std::vector<Heading> headings) : console_(console), headings_(std::move(headings)) {}

  // False once nobody reads the output.
  bool add(std::vector<std::string> cells);
  void finish();

 private:
  void choose_widths();
  bool print(const std::vector<std::string>& cells, bool is_heading);

  Console& console_;
  std::vector<Heading> headings_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> held_;
};

// The state's name, in its colour where the terminal has any.
std::string painted_state(const Console& console, std::string_view state);
// At most `width` columns of a printable line.
std::string fit(std::string text, std::size_t width);

// A JSON value as a cell: strings bare, and NULL.
std::string cell_of(std::string_view json);
std::vector<Heading> headings_of(const std::vector<Column>& columns);
std::vector<std::string> cells_of(std::string_view json_object);
void print_table(Console& console, const Table& table);

// Spreads a loop's items over the columns of its first. An item of another shape is shown whole.
class ItemColumns {
 public:
  explicit ItemColumns(std::string_view first_item);

  // `before`, the item's columns, then `after`.
  std::vector<Heading> headings(std::vector<Heading> before, const std::vector<Heading>& after) const;
  std::vector<std::string> cells(std::vector<std::string> before, std::string_view item,
                                 const std::vector<std::string>& after) const;

 private:
  std::vector<Heading> headings_;
};

}  // namespace rowcall::cli
