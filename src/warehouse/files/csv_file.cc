#include "warehouse/files/csv_file.h"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall::warehouse {

std::vector<std::string> CsvFile::read_header(TextFile& text, const FileOptions& options) {
  std::string skipped;
  while (text.lines_read() < options.skipped_rows && text.next(skipped)) {
  }
  CsvFile first(text, options);
  std::vector<std::string> names;
  if (!first.read()) return names;
  std::map<std::string, int> uses;
  for (const CsvFields::Field& field : first.fields) ++uses[to_lower(field.text)];
  for (const CsvFields::Field& field : first.fields) {
    const std::string position = std::to_string(names.size());
    names.push_back(!options.has_header || field.text.empty() || field.text == options.null_text ? "_c" + position
                    : uses[to_lower(field.text)] > 1                                             ? field.text + position
                                                                                                 : field.text);
  }
  options.has_header ? first.check_header(names) : text.unread(first.written());
  return names;
}

bool CsvFile::read() try { return records_.next(fields, options_.comment); } catch (const CsvFields::Malformed& error) {
  const bool is_unclosed = error.cause == CsvFields::Malformed::Cause::unclosed_quote;
  throw Error(error.problem().code, error.problem().message, {},
              is_unclosed
                  ? "For values with line breaks, set the option multiLine to true."
                  : "For quotes that are doubled, as a spreadsheet writes them, set the option escape to '\"'.");
}

void CsvFile::check_extra_values() const {
  const auto is_empty = [](const CsvFields::Field& field) { return field.text.empty(); };
  if (std::ranges::all_of(std::span(fields).subspan(width_), is_empty)) return;
  throw Error(
      "MALFORMED_CSV_RECORD",
      fmt::format("Line {} has {}, but the first has {}.", line(), counted(std::ssize(fields), "value"), width_), {},
      "A value that holds the separator needs quotes. To pass over a title, give the option skipRows. To "
      "treat such lines as Spark does, set the option mode.");
}

void CsvFile::check_header(const std::vector<std::string>& names) const {
  const std::size_t other = names[0].find_first_of(";\t|");
  if (options_.separator_is_given || options_.expects_broken_lines || names.size() > 1 || other == std::string::npos)
    return;
  throw Error("MALFORMED_CSV_RECORD",
              fmt::format("Its header has no comma, but has '{}'.", printable(names[0].substr(other, 1))), {},
              "Name the separator in the option sep.");
}

}  // namespace rowcall::warehouse
