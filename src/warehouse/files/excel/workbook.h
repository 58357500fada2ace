#pragma once

#include "sql/values/type.h"
#include "warehouse/files/excel/addresses.h"
#include "warehouse/files/excel/package.h"

namespace rowcall::warehouse {

struct Cell {
  std::int64_t column = 0;
  sql::Kind kind = sql::Kind::null;  // BIGINT, DOUBLE, BOOLEAN, TIMESTAMP_NTZ or STRING.
  std::string text;                  // As a cast would take it.
};

struct SheetRow {
  std::int64_t number = 0;
  std::vector<Cell> cells;  // Those that are filled, in order.
};

// The sheets and cells of an .xlsx file. Every call throws Error.
class Workbook {
 public:
  explicit Workbook(Package package);

  const std::vector<std::string>& sheet_names() const { return sheet_names_; }
  // Call it once, and then `next_row`.
  void open_sheet(std::size_t index, const DataAddress& address);
  // The next row that has a filled cell within the address.
  std::optional<SheetRow> next_row();

 private:
  void read_strings(const std::string& part);
  void read_styles(const std::string& part);
  Cell cell_of(const XmlNode& element, CellPlace place) const;
  Cell number_of(const std::string& written, std::string_view style, CellPlace place) const;

  Package package_;
  std::vector<Package::Link> links_;
  std::vector<std::string> sheet_names_;
  std::vector<std::string> sheet_links_;
  bool counts_from_1904_ = false;
  std::vector<std::string> strings_;
  std::vector<bool> shows_time_;  // For each style.
  DataAddress address_;
  std::shared_ptr<XmlElements> rows_;
  std::int64_t last_row_ = 0;
};

}  // namespace rowcall::warehouse
