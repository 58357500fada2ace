#include "cli/spreadsheet.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/cast.h"
#include "sql/values/csv_fields.h"

namespace rowcall::cli {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;
using Line = Sheet::Line;

Error unclear(const std::string& file, int line, std::string message, std::string hint) {
  return {"MALFORMED_CSV_RECORD", std::move(message), {file, line}, std::move(hint)};
}

std::ptrdiff_t filled(const Line& line) { return std::ssize(line.cells) - std::ranges::count(line.cells, ""); }

// The lines that are not blank, as one separator cuts them, up to the first that it cannot.
struct Reading {
  std::string separator;
  std::vector<Line> lines;
  std::optional<Problem> failure;
  std::size_t agreeing = 0;  // How many lines have the commonest number of cells, if that is over one.
};

Reading read_with(std::string_view text, const std::string& separator, const std::string& file, int first_line) {
  const sql::LineReader lines = [&](std::string& line) {
    if (text.empty()) return false;
    line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return true;
  };
  sql::CsvFields records(lines, {separator, '"', '"', true, true, true});
  for (int line = 1; line < first_line && records.skip_line(); ++line) {
  }
  Reading reading{separator};
  std::map<std::size_t, std::size_t> widths;
  try {
    for (std::vector<sql::CsvFields::Field> fields; records.next(fields);) {
      Line line{static_cast<int>(records.line())};
      for (sql::CsvFields::Field& field : fields) line.cells.push_back(std::move(field.text));
      if (filled(line) == 0) continue;
      ++widths[fields.size()];
      reading.lines.push_back(std::move(line));
    }
  } catch (const sql::CsvFields::Malformed& error) {
    const bool is_unclosed = error.cause == sql::CsvFields::Malformed::Cause::unclosed_quote;
    reading.failure = unclear(file, static_cast<int>(records.line()),
                              is_unclosed ? "a quote opens here and is never closed"
                                          : "a quoted value that begins here has text after its closing quote",
                              "inside quotes, a quote is written twice")
                          .problem();
  }
  const std::size_t uncut = widths[1];
  for (const auto& [width, count] : widths) {
    if (width > 1 && count >= uncut) reading.agreeing = std::max(reading.agreeing, count);
  }
  return reading;
}

Reading read_lines(std::string_view text, const std::string& file, const SheetLayout& layout) {
  // Excel's way to name the separator.
  const std::string_view first = line_at(text, 1);
  const bool names_separator = first.size() == 5 && first.starts_with("sep=");
  const int first_line = layout.header_line.value_or(names_separator ? 2 : 1);
  if (layout.separator || names_separator)
    return read_with(text, layout.separator ? *layout.separator : std::string(first.substr(4)), file, first_line);
  Reading best = read_with(text, ",", file, first_line);
  std::string rival;
  for (const char* separator : {";", "\t", "|"}) {
    if (text.find(separator) == std::string_view::npos) continue;
    Reading other = read_with(text, separator, file, first_line);
    if (other.agreeing > 0 && other.agreeing == best.agreeing) rival = separator;
    if (other.agreeing <= best.agreeing) continue;
    best = std::move(other);
    rival.clear();
  }
  if (rival.empty()) return best;
  throw unclear(file, 0,
                fmt::format("the separator could be '{}' or '{}'", printable(best.separator), printable(rival)),
                "name it with --separator");
}

std::optional<Value> value_as(const std::string& text, const Type& type) try {
  return try_cast_value(Value::of_text(text), Kind::string, type);
} catch (const Error&) {
  return std::nullopt;
}

Type exact_type(const std::string& text) {
  constexpr int decimal_digits = 18;
  if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false")) return Kind::boolean;
  const std::size_t point = text.find('.');
  const int scale =
      point == std::string::npos ? 0 : static_cast<int>(std::min<std::size_t>(text.size() - point - 1, decimal_digits));
  for (const Type& type : {scale == 0 ? Type(Kind::int64) : Type::decimal(decimal_digits, scale), Type(Kind::date)}) {
    if (const auto value = value_as(text, type); value && to_text(*value, type) == text) return type;
  }
  return Kind::string;
}

Type column_type(std::span<const Line> rows, std::size_t index) {
  std::optional<Type> found;
  for (const Line& row : rows) {
    if (index >= row.cells.size() || row.cells[index].empty()) continue;
    const Type type = exact_type(row.cells[index]);
    if (type.is(Kind::string) || type != found.value_or(type)) return Kind::string;
    found = type;
  }
  return found.value_or(Kind::string);
}

// True also for 1 and 2.5, which no one type gives back as they were typed. False for an empty column.
bool has_no_text(std::span<const Line> rows, std::size_t index) {
  const auto is_filled = [&](const Line& row) { return index < row.cells.size() && !row.cells[index].empty(); };
  const auto is_text = [&](const Line& row) { return is_filled(row) && exact_type(row.cells[index]).is(Kind::string); };
  return std::ranges::any_of(rows, is_filled) && std::ranges::none_of(rows, is_text);
}

// Whether the line has text above a column of numbers or dates, or such a value. Nothing if there is no such column.
std::optional<bool> heads_typed_columns(std::span<const Line> lines) {
  std::optional<bool> verdict;
  for (std::size_t i = 0; i < lines[0].cells.size() && verdict != true; ++i) {
    if (!lines[0].cells[i].empty() && has_no_text(lines.subspan(1), i))
      verdict = exact_type(lines[0].cells[i]).is(Kind::string);
  }
  return verdict;
}

// The header is the first line that fills most of the table's width. Lines above it are passed over only if something
// else shows that they are not the header: a blank line below them, or the types of the columns.
std::size_t find_header(const std::vector<Line>& lines, const std::string& file) {
  std::map<std::ptrdiff_t, std::size_t> widths;
  for (const Line& line : lines) ++widths[filled(line)];
  const std::ptrdiff_t usual =
      std::ranges::max_element(widths.rbegin(), widths.rend(), {}, [](const auto& each) { return each.second; })->first;
  std::size_t index = 0;
  const auto is_above_gap = [&](std::size_t at) {
    return at + 1 < lines.size() && lines[at + 1].number > lines[at].number + 1;
  };
  while (filled(lines[index]) < usual && (2 * filled(lines[index]) <= usual || is_above_gap(index))) ++index;
  // In a table of one column, only a blank line sets a title apart, and it may as well follow the header.
  if (usual == 1 && index == 0 && is_above_gap(0) && lines.size() > 2 && !is_above_gap(1) && filled(lines[0]) == 1) {
    throw unclear(file, lines[0].number, "this line stands apart, so it could be a title or the header",
                  "give the header's line with --header-line");
  }
  const std::optional<bool> heads = heads_typed_columns(std::span(lines).subspan(index));
  if (heads.value_or(index == 0 || is_above_gap(index - 1))) return index;
  throw unclear(file, lines[index].number,
                index == 0 ? "the first line holds values like those below it, so the header seems to be missing"
                           : "the lines above this one are narrower, so it is unclear which is the header",
                "the header names each column; give its line with --header-line");
}

void check_rows(Sheet& sheet) {
  std::vector<std::string>& names = sheet.header.cells;
  const std::size_t named =
      names.rend() - std::find_if(names.rbegin(), names.rend(), [](const std::string& name) { return !name.empty(); });
  for (Line& row : sheet.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (row.cells[i].empty() || (i < names.size() && !names[i].empty())) continue;
      throw unclear(sheet.file, row.number,
                    fmt::format("the value '{}' is in column {}, which the header in line {} does not name",
                                printable(first_characters(row.cells[i], 40)), i + 1, sheet.header.number),
                    "name the column, or put a value that holds the separator in quotes");
    }
    if (row.cells.size() < named) {
      throw unclear(
          sheet.file, row.number,
          fmt::format("this line has {}, and the header has {}", counted(std::ssize(row.cells), "value"), named),
          "remove a note or a total below the table, and keep the separators of empty cells");
    }
    row.cells.resize(names.size());
    if (row.cells == names && named > 1)
      throw unclear(sheet.file, row.number, "this line repeats the header", "remove it");
  }
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (name.empty() || seen.insert(to_lower(name)).second) continue;
    throw unclear(sheet.file, sheet.header.number, fmt::format("two columns are named '{}'", printable(name)),
                  "rename one");
  }
}

// A loop would run for such a line as for any other.
void check_for_remarks(const Sheet& sheet) {
  if (sheet.rows.size() < 3 || sheet.header.cells.size() < 2) return;
  const std::string hint =
      fmt::format("remove it, or give --header-line {} to load every line below the header", sheet.header.number);
  const Line& first = sheet.rows.front();
  if (first.cells[0].empty() && !sheet.header.cells[0].empty() && heads_typed_columns(sheet.rows) == true)
    throw unclear(sheet.file, first.number, "this line has text above numbers or dates, like a line of units", hint);
  const std::string label = to_lower(sheet.rows.back().cells[0]);
  if (label == "total" || label == "totals" || label == "grand total" || label == "sum")
    throw unclear(sheet.file, sheet.rows.back().number, "this line looks like a total", hint);
}

Type existing_type(const Sheet& sheet, const sql::Object& table, const std::string& name) {
  std::vector<std::string> names;
  for (const sql::ColumnDefinition& column : table.columns) {
    if (equals_ignoring_case(column.name, name)) return column.type;
    names.push_back(column.name);
  }
  const auto likely = closest(name, names);
  throw Error("UNRESOLVED_COLUMN", fmt::format("{} has no column '{}'", join(table.path, "."), printable(name)),
              {sheet.file, sheet.header.number},
              likely ? fmt::format("did you mean '{}'?", *likely)
                     : "add it with ALTER TABLE, or drop the table and import again");
}

// A cast would drop the zeros of 007, and round 1.25 to fit one decimal place.
bool would_change(std::string_view text, const Type& type) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t point = text.find('.');
  const bool is_rounded = type.is(Kind::decimal) && point != std::string_view::npos &&
                          std::cmp_greater(text.find_last_not_of('0') - point, type.scale());
  return is_rounded || (type.is_numeric() && text.size() > 1 && text[0] == '0' && text[1] != '.');
}

}  // namespace

Sheet read_sheet(std::string_view text, const std::string& file, const SheetLayout& layout) {
  Reading reading = read_lines(text, file, layout);
  if (reading.failure) throw Error(*reading.failure);
  std::vector<Line>& lines = reading.lines;
  if (lines.empty()) throw unclear(file, 0, "there is no header, and no row", "");
  const auto header = lines.begin() + static_cast<std::ptrdiff_t>(layout.header_line ? 0 : find_header(lines, file));
  Sheet sheet{
      file, *header, {std::move_iterator(header + 1), std::move_iterator(lines.end())}, {lines.begin(), header}};
  for (std::string& name : sheet.header.cells) name = std::string(trim(name));
  check_rows(sheet);
  if (!layout.header_line) check_for_remarks(sheet);
  return sheet;
}

TypedRows typed_rows(const Sheet& sheet, const sql::Object* existing) {
  TypedRows result{{}, std::vector<std::vector<sql::Value>>(sheet.rows.size())};
  for (std::size_t i = 0; i < sheet.header.cells.size(); ++i) {
    const std::string& name = sheet.header.cells[i];
    if (name.empty()) continue;
    const Type type = existing != nullptr ? existing_type(sheet, *existing, name) : column_type(sheet.rows, i);
    result.columns.push_back({name, type});
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
      const std::string& text = sheet.rows[row].cells[i];
      std::optional<Value> value = text.empty()                   ? Value{}
                                   : can_cast(Kind::string, type) ? value_as(text, type)
                                                                  : std::nullopt;
      if (!value || would_change(text, type)) {
        throw Error("CAST_INVALID_INPUT",
                    fmt::format("the {} column '{}' cannot hold '{}' as it is typed", to_string(type), printable(name),
                                printable(first_characters(text, 40))),
                    {sheet.file, sheet.rows[row].number}, "correct the value, or drop the table and import again");
      }
      result.rows[row].push_back(*std::move(value));
    }
  }
  return result;
}

}  // namespace rowcall::cli
