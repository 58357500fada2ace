#include "warehouse/files/excel/workbook.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <unicode/unistr.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/datetime.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;

constexpr std::size_t strings_bytes_max = std::size_t{1} << 30;

const XmlNode* child_of(const XmlNode& element, std::string_view name) {
  const auto found =
      std::ranges::find_if(element.children, [&](const XmlNode& child) { return local_name(child.name) == name; });
  return found == element.children.end() ? nullptr : &*found;
}

std::string text_of(const XmlNode* element) {
  std::string text;
  for (std::size_t i = 0; element != nullptr && i < element->children.size(); ++i) text += element->children[i].text;
  return text;
}

// Excel writes what XML cannot hold as in _x000D_, a unit of UTF-16 at a time.
std::string unescaped(const std::string& text) {
  icu::UnicodeString units;
  std::size_t done = 0;
  for (std::size_t at = text.find("_x"); at != std::string::npos && at + 7 <= text.size();
       at = text.find("_x", std::max(at + 1, done))) {
    std::uint16_t unit = 0;
    if (text[at + 6] != '_' || std::from_chars(&text[at + 2], &text[at + 6], unit, 16).ptr != &text[at + 6]) continue;
    units.append(icu::UnicodeString::fromUTF8(text.substr(done, at - done))).append(static_cast<char16_t>(unit));
    done = at + 7;
  }
  std::string start;
  return units.toUTF8String(start) + text.substr(done);
}

// Its runs, without the phonetic ones.
std::string rich_text(const XmlNode& element) {
  std::string text = text_of(child_of(element, "t"));
  for (const XmlNode& child : element.children) {
    if (local_name(child.name) == "r") text += text_of(child_of(child, "t"));
  }
  return unescaped(text);
}

bool is_time_format(std::int64_t id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

bool is_time_format(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char letter = code[at];
    if (letter == '"' || letter == '[') {
      at = std::min(code.find(letter == '"' ? '"' : ']', at + 1), code.size());
    } else if (letter == '\\' || letter == '_' || letter == '*') {
      ++at;
    } else if (letter == '0' || letter == '#') {
      return false;
    } else if (std::string_view("ymdhsYMDHS").find(letter) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

Cell time_cell(std::int64_t micros, CellPlace place) {
  return {place.column, Kind::timestamp_ntz,
          sql::time_of(micros) == 0 ? sql::date_text(sql::day_of(micros)) : sql::timestamp_text(micros)};
}

Error damaged_cell(CellPlace place) { return damaged_workbook(fmt::format("cell {} is damaged", cell_name(place))); }

}  // namespace

Workbook::Workbook(Package package) : package_(std::move(package)) {
  const std::vector<Package::Link> roots = package_.links("");
  const auto root =
      std::ranges::find_if(roots, [](const auto& link) { return link.type.ends_with("/officeDocument"); });
  if (root == roots.end()) throw damaged_workbook("it holds no document");
  if (root->part.ends_with(".bin") || root->type.starts_with("http://purl.oclc.org/"))
    throw sql::unsupported(0, "binary and Strict Open XML workbooks", "Save it as an ordinary .xlsx.");
  for (const auto parts = package_.elements(root->part, {"sheet", "workbookPr"}); const auto each = parts->next();) {
    const std::string_view from_1904 = attribute(each->node, "date1904");
    counts_from_1904_ |= from_1904 == "1" || from_1904 == "true";
    if (local_name(each->node.name) != "sheet") continue;
    sheet_names_.push_back(unescaped(std::string(attribute(each->node, "name"))));
    sheet_links_.emplace_back(attribute(each->node, "id"));
  }
  if (sheet_names_.empty()) throw damaged_workbook("it has no sheet");
  links_ = package_.links(root->part);
}

void Workbook::open_sheet(std::size_t index, const DataAddress& address) {
  const auto of_type = [&](std::string_view type) {
    return std::ranges::find_if(links_, [&](const auto& link) { return link.type.ends_with(type); });
  };
  if (const auto link = of_type("/sharedStrings"); link != links_.end()) read_strings(link->part);
  if (const auto link = of_type("/styles"); link != links_.end()) read_styles(link->part);
  const auto link = std::ranges::find(links_, sheet_links_[index], &Package::Link::id);
  if (link == links_.end()) throw damaged_workbook(fmt::format("it lacks the sheet '{}'", sheet_names_[index]));
  rows_ = package_.elements(link->part, {"row"});
  address_ = address;
}

void Workbook::read_strings(const std::string& part) {
  std::size_t bytes = 0;
  for (const auto items = package_.elements(part, {"si"}); const auto item = items->next();) {
    bytes += sizeof(std::string) + strings_.emplace_back(rich_text(item->node)).size();
    if (bytes > strings_bytes_max)
      throw Error("LIMIT_EXCEEDED", fmt::format("Its texts are over the limit of {} GiB.", strings_bytes_max >> 30));
  }
}

void Workbook::read_styles(const std::string& part) {
  std::map<std::int64_t, bool> own_formats;
  for (const auto lists = package_.elements(part, {"numFmts", "cellXfs"}); const auto list = lists->next();) {
    for (const XmlNode& item : list->node.children) {
      const std::int64_t id = parse_integer(attribute(item, "numFmtId")).value_or(0);
      if (local_name(item.name) == "numFmt") own_formats[id] = is_time_format(attribute(item, "formatCode"));
      if (local_name(item.name) == "xf")
        shows_time_.push_back(own_formats.contains(id) ? own_formats[id] : is_time_format(id));
    }
  }
}

std::optional<SheetRow> Workbook::next_row() {
  while (const auto element = rows_ ? rows_->next() : std::nullopt) {
    const std::string_view number = attribute(element->node, "r");
    CellPlace place{number.empty() ? last_row_ + 1 : parse_integer(number).value_or(0), 0};
    if (place.row <= std::exchange(last_row_, place.row) || (place.row > last_cell.row && !number.empty()))
      throw damaged_workbook(fmt::format("its row {} is out of place", place.row));
    // The rest is read too, since the checksum comes last.
    if (place.row > address_.last.row) continue;
    SheetRow row{place.row};
    for (const XmlNode& child : element->node.children) {
      if (local_name(child.name) != "c") continue;
      const std::string_view name = attribute(child, "r");
      const auto named = name.empty() ? CellPlace{place.row, place.column + 1} : parse_cell(name);
      if (!named || named->row != place.row || named->column <= place.column)
        throw damaged_workbook(fmt::format("a cell of its row {} is out of place", place.row));
      place = *named;
      if (place.row < address_.first.row || place.column < address_.first.column || place.column > address_.last.column)
        continue;
      if (Cell cell = cell_of(child, place); !cell.text.empty()) row.cells.push_back(std::move(cell));
    }
    if (!row.cells.empty()) return row;
  }
  rows_ = nullptr;
  return std::nullopt;
}

Cell Workbook::cell_of(const XmlNode& element, CellPlace place) const {
  const std::string_view type = attribute(element, "t");
  if (const XmlNode* own = child_of(element, "is")) return {place.column, Kind::string, rich_text(*own)};
  const XmlNode* value = child_of(element, "v");
  const std::string written = text_of(value);
  if (written.empty() && child_of(element, "f") != nullptr && (type != "str" || value == nullptr)) {
    throw sql::unsupported(
        0, fmt::format("computing the formula in cell {}, whose result was not saved", cell_name(place)),
        "Open the workbook in a spreadsheet, and save it.");
  }
  if (written.empty() || type == "str" || type == "e") return {place.column, Kind::string, unescaped(written)};
  if (type == "b") return {place.column, Kind::boolean, written == "0" || written == "false" ? "false" : "true"};
  if (type == "s") {
    const std::int64_t index = parse_integer(written).value_or(-1);
    if (index < 0 || index >= std::ssize(strings_)) throw damaged_cell(place);
    return {place.column, Kind::string, strings_[index]};
  }
  if (type != "d") return number_of(written, attribute(element, "s"), place);
  const auto micros = sql::parse_timestamp(written, false);
  if (!micros) throw damaged_cell(place);
  return time_cell(*micros, place);
}

Cell Workbook::number_of(const std::string& written, std::string_view style, CellPlace place) const {
  double number = 0;
  const char* end = written.data() + written.size();
  if (const auto read = std::from_chars(written.data(), end, number); read.ptr != end || read.ec != std::errc())
    throw damaged_cell(place);
  const std::int64_t index = parse_integer(style).value_or(0);
  constexpr double days_to_10000 = 2'958'466;
  if (index >= 0 && index < std::ssize(shows_time_) && shows_time_[index] && number >= 0 && number < days_to_10000) {
    // Excel counts a 29 February 1900.
    const std::int64_t days_to_1970 = counts_from_1904_ ? 24'107 : number < 61 ? 25'568 : 25'569;
    return time_cell(std::llround(number * 86'400'000) * 1000 - days_to_1970 * sql::micros_per_day, place);
  }
  if (std::abs(number) >= 0x1p63 || number != std::trunc(number))
    return {place.column, Kind::float64, fmt::to_string(number)};
  return {place.column, Kind::int64, fmt::to_string(parse_integer(written).value_or(std::llround(number)))};
}

}  // namespace rowcall::warehouse
