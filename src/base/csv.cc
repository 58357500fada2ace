#include "base/csv.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall {
namespace {

bool is_negative_number(std::string_view text) {
  double number = 0;
  return text.size() > 1 && text[0] == '-' && std::isdigit(static_cast<unsigned char>(text[1])) != 0 &&
         std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
}

// An apostrophe keeps a spreadsheet from running the cell. Japanese editions also take full-width signs.
std::string csv_field(const std::string& text) {
  constexpr std::array signs{"=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"};
  const auto leads = [&](const char* sign) { return text.starts_with(sign) || trim(text).starts_with(sign); };
  if (is_negative_number(text)) return text;
  const bool is_formula = std::ranges::any_of(signs, leads);
  if (!is_formula && !text.empty() && text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return (is_formula ? "\"'" : "\"") + join(split(text, '"'), "\"\"") + "\"";
}

}  // namespace

std::string csv_line(const std::vector<std::optional<std::string>>& values) {
  std::vector<std::string> fields;
  fields.reserve(values.size());
  for (const auto& value : values) fields.push_back(value ? csv_field(*value) : "");
  return join(fields, ",") + "\r\n";
}

std::string csv_lines(const Table& table) {
  std::vector<std::optional<std::string>> values;
  values.reserve(table.columns.size());
  for (const Column& column : table.columns) values.emplace_back(column.name);
  std::string lines = csv_line(values);
  for (const std::string& row : table.rows) {
    values.clear();
    for (const auto& [name, value] : json_members(row))
      values.push_back(value == "null" ? std::nullopt : std::optional(json_unquote(value)));
    values.resize(table.columns.size());
    lines += csv_line(values);
  }
  return lines;
}

}  // namespace rowcall
