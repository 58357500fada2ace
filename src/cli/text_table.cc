#include "cli/text_table.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::cli {
namespace {

constexpr std::size_t gap = 2;

const char* colour_of(std::string_view state) {
  if (state == "SUCCESS") return "32";
  if (state == "FAILED" || state == "TIMEDOUT" || state == "UPSTREAM_FAILED") return "31";
  if (state == "EXCLUDED" || state == "DISABLED" || state == "BLOCKED" || state == "PENDING") return "2";
  return "33";
}

std::string painted(const Console& console, const char* colour, std::string_view text) {
  return console.terminal().has_colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
}

bool is_numeric(std::string_view type) {
  return type.ends_with("INT") || type.starts_with("DECIMAL") || type == "DOUBLE" || type == "FLOAT";
}

}  // namespace

bool TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  if (!widths_.empty()) return print(cells, false);
  constexpr std::size_t rows_measured = 1000;
  held_.push_back(std::move(cells));
  if (held_.size() == rows_measured) finish();
  return true;
}

void TextTable::finish() {
  if (!widths_.empty()) return;
  std::vector<std::string> titles;
  titles.reserve(headings_.size());
  for (const Heading& heading : headings_) titles.push_back(printable(heading.title));
  held_.insert(held_.begin(), std::move(titles));
  choose_widths();
  for (const auto& cells : held_) print(cells, &cells == &held_.front());
  held_.clear();
}

void TextTable::choose_widths() {
  widths_.resize(headings_.size());
  const auto room = static_cast<std::size_t>(console_.terminal().out_columns);
  constexpr std::size_t piped_width_max = 60;  // One huge value must not pad every other row to its length.
  for (const auto& cells : held_) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::size_t width = std::min(display_width(cells[column]), room > 0 ? room : piped_width_max);
      widths_[column] = std::max(widths_[column], width);
    }
  }
  if (room == 0) return;
  // Only text is cut, the widest first: part of a number would be another number.
  constexpr std::size_t width_min = 12;
  for (auto total = std::reduce(widths_.begin(), widths_.end()) + gap * (widths_.size() - 1); total > room; --total) {
    std::size_t* widest = nullptr;
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      const bool is_wider = widths_[column] > (widest != nullptr ? *widest : width_min);
      if (headings_[column].look == Look::text && is_wider) widest = &widths_[column];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

bool TextTable::print(const std::vector<std::string>& cells, bool is_heading) {
  std::string line;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const Look look = headings_[column].look;
    const bool may_cut = look == Look::text && console_.terminal().out_columns > 0;
    const std::string text = may_cut ? fit(cells[column], widths_[column]) : cells[column];
    const std::string padding(widths_[column] - std::min(display_width(text), widths_[column]), ' ');
    const std::string shown = look == Look::state && !is_heading ? painted_state(console_, text) : text;
    line += (look == Look::number ? padding + shown : shown + padding) + std::string(gap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return console_.out((is_heading ? painted(console_, "1", line) : line) + "\n");
}

std::string painted_state(const Console& console, std::string_view state) {
  return painted(console, colour_of(state), state);
}

std::string fit(std::string text, std::size_t width) {
  if (display_width(text) <= width) return text;
  std::string_view start = first_characters(text, width);
  for (std::size_t count = width; count > 0 && display_width(start) >= width;) start = first_characters(start, --count);
  return std::string(start) + "…";
}

std::string cell_of(std::string_view json) { return json == "null" ? "NULL" : json_unquote(json); }

std::vector<Heading> headings_of(const std::vector<Column>& columns) {
  std::vector<Heading> headings;
  headings.reserve(columns.size());
  for (const Column& column : columns)
    headings.push_back({column.name, is_numeric(column.type) ? Look::number : Look::text});
  return headings;
}

std::vector<std::string> cells_of(std::string_view json_object) {
  std::vector<std::string> cells;
  for (const auto& [name, value] : json_members(json_object)) cells.push_back(cell_of(value));
  return cells;
}

void print_table(Console& console, const Table& table) {
  TextTable text(console, headings_of(table.columns));
  for (const std::string& row : table.rows) {
    std::vector<std::string> cells = cells_of(row);
    cells.resize(table.columns.size());
    if (!text.add(std::move(cells))) return;
  }
  text.finish();
  const std::string rows = counted(std::ssize(table.rows), "row");
  console.out(table.cut ? fmt::format("(cut after {})\n", rows) : fmt::format("({})\n", rows));
}

ItemColumns::ItemColumns(std::string_view first_item) {
  if (first_item.starts_with('{')) {
    for (const auto& [name, value] : json_members(first_item)) {
      headings_.push_back({name, value.find_first_of("-0123456789") == 0 ? Look::number : Look::text});
    }
  }
  if (headings_.empty()) headings_.push_back({"input"});
}

std::vector<Heading> ItemColumns::headings(std::vector<Heading> before, const std::vector<Heading>& after) const {
  before.insert(before.end(), headings_.begin(), headings_.end());
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

std::vector<std::string> ItemColumns::cells(std::vector<std::string> before, std::string_view item,
                                            const std::vector<std::string>& after) const {
  const std::size_t end = before.size() + headings_.size();
  const auto members = json_members(item.starts_with('{') ? item : "{}");
  if (std::ranges::equal(members, headings_, {}, [](const auto& member) { return member.first; }, &Heading::title)) {
    for (const auto& [name, value] : members) before.push_back(cell_of(value));
  } else {
    before.push_back(cell_of(item));
  }
  before.resize(end);
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

}  // namespace rowcall::cli
