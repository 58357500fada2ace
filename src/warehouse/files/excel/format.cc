#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/json_records.h"
#include "warehouse/files/excel/workbook.h"
#include "warehouse/files/record_scan.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Value;

// Blank cells take no room in a file, so a range larger than the first must have one in so many filled.
constexpr std::int64_t harmless_cells = 100'000'000;
constexpr std::int64_t sparseness_max = 100;

Workbook workbook_of(const DataFile& file, const std::stop_token& stop) {
  return Workbook(Package(file.open(), file.entry.size, stop));
}

// The range of one file that holds the table.
class Range {
 public:
  Range(Workbook workbook, const DataAddress& address, bool has_header)
      : workbook_(std::move(workbook)), address_(address), ahead_(workbook_.next_row()), number_(address.first.row) {
    if (const std::optional<SheetRow> header = has_header ? next() : std::nullopt) name_columns(*header);
  }

  // Blank rows too, up to the end of the range if one is given.
  std::optional<SheetRow> next() {
    if (ahead_ && ahead_->number == number_) {
      ++number_;
      return std::exchange(ahead_, workbook_.next_row());
    }
    if (ahead_ || (address_.has_range && number_ <= address_.last.row)) return SheetRow{number_++};
    return std::nullopt;
  }

  std::size_t position(const Cell& cell) const { return cell.column - address_.first.column; }
  const std::vector<std::string>& header() const { return header_; }
  std::string name(std::size_t position) const {
    return position < header_.size() && !header_[position].empty() ? header_[position]
                                                                   : fmt::format("_c{}", position + 1);
  }

 private:
  void name_columns(const SheetRow& row) {
    std::map<std::string, int> uses;
    for (const Cell& cell : row.cells) ++uses[to_lower(cell.text)];
    for (const Cell& cell : row.cells) {
      header_.resize(position(cell));
      header_.push_back(uses[to_lower(cell.text)] > 1 ? cell.text + std::to_string(position(cell)) : cell.text);
    }
  }

  Workbook workbook_;
  DataAddress address_;
  std::optional<SheetRow> ahead_;
  std::int64_t number_;
  std::vector<std::string> header_;
};

class ExcelFormat final : public FileFormat {
 public:
  explicit ExcelFormat(const FileOptions& options)
      : options_(options), address_(DataAddress::parse(options.excel.address)) {}

  std::vector<Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) override {
    std::vector<Field> columns;
    for (const DataFile& file : files) {
      naming(file, [&] {
        if (const auto range = range_of(file, stop)) add_columns(*range, columns);
      });
    }
    for (Field& column : columns) {
      if (column.type.is(Kind::null) || !options_.infers_types) column.type = Kind::string;
    }
    return columns;
  }

  BatchReader scan(FileScan scan) const override {
    const auto open = [this, stop = scan.layout.stop](const DataFile& file, const auto& columns, const auto& wanted) {
      return reader(range_of(file, stop), columns, wanted);
    };
    return scan_whole_files(std::move(scan), open);
  }

 private:
  // Null if the sheet is missing and may be.
  std::shared_ptr<Range> range_of(const DataFile& file, const std::stop_token& stop) const {
    Workbook workbook = workbook_of(file, stop);
    const std::vector<std::string>& names = workbook.sheet_names();
    const auto sheet = std::ranges::find_if(names, [&](const std::string& name) {
      return address_.sheet.empty() || equals_ignoring_case(name, address_.sheet);
    });
    if (sheet == names.end() && options_.excel.ignores_missing_sheet) return nullptr;
    if (sheet == names.end()) {
      throw Error("INVALID_OPTION_VALUE", fmt::format("It has no sheet '{}'.", address_.sheet), {},
                  fmt::format("Its sheets are {}.", printable(first_characters(join(names, ", "), 300))));
    }
    workbook.open_sheet(sheet - names.begin(), address_);
    return std::make_shared<Range>(std::move(workbook), address_, options_.has_header);
  }

  std::vector<sql::Type> types_of(Range& range) const {
    std::vector<sql::Type> types(address_.has_range ? address_.last.column - address_.first.column + 1
                                                    : range.header().size());
    std::int64_t rows = 0;
    std::int64_t filled = 0;
    for (; const auto row = range.next(); ++rows) {
      filled += std::ssize(row->cells);
      for (const Cell& cell : row->cells) {
        types.resize(std::max(types.size(), range.position(cell) + 1));
        types[range.position(cell)] = sql::wider(types[range.position(cell)], cell.kind);
      }
    }
    if (rows * std::ssize(types) <= std::max(harmless_cells, filled * sparseness_max)) return types;
    throw Error("LIMIT_EXCEEDED",
                fmt::format("Its range of {} and {} is over the limit of {} cells for one that is nearly blank.",
                            counted(rows, "row"), counted(std::ssize(types), "column"), with_commas(harmless_cells)),
                {}, "Give the table's own range in the option dataAddress.");
  }

  void add_columns(Range& range, std::vector<Field>& columns) const {
    const std::vector<sql::Type> types = types_of(range);
    std::vector<bool> is_taken(columns.size() + types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
      const std::size_t place = index_of(columns, range.name(i));
      if (is_taken[place])
        throw Error("COLUMN_ALREADY_EXISTS", fmt::format("Two of its columns are named `{}`.", range.name(i)));
      if (place != i && !options_.matches_headers) {
        throw sql::unsupported(0, "reading workbooks whose headers differ",
                               "To match their columns by name, set the option mergeSchema.");
      }
      is_taken[place] = true;
      if (place == columns.size()) columns.push_back({range.name(i)});
      columns[place].type = sql::wider(columns[place].type, types[i]);
    }
  }

  void check_columns(const Range& range, const std::vector<Field>& columns) const {
    for (const Field& column : columns) {
      if (column.type.is_nested())
        throw sql::unsupported(0, fmt::format("reading {} from Excel", to_string(column.type)));
    }
    for (std::size_t i = 0; options_.schema && !options_.expects_broken_lines && i < range.header().size(); ++i) {
      const std::size_t place = index_of(columns, range.header()[i]);
      if (place == i || place == columns.size()) continue;
      throw Error("INVALID_OPTION_VALUE",
                  fmt::format("The header has `{}` as column {}, but the schema has it as column {}.", range.name(i),
                              i + 1, place + 1),
                  {}, "List the columns in the sheet's order, or give their types in schemaHints.");
    }
  }

  RecordReader reader(const std::shared_ptr<Range>& range, const std::vector<Field>& columns,
                      const std::vector<bool>& wanted) const {
    if (!range) return nullptr;
    check_columns(*range, columns);
    return [this, range, &columns, &wanted, places = std::vector<std::size_t>()](Record& record) mutable {
      const std::optional<SheetRow> row = range->next();
      if (!row) return false;
      record.line = row->number;
      for (const Cell& cell : row->cells) {
        const std::size_t position = range->position(cell);
        while (places.size() <= position)
          places.push_back(options_.schema ? places.size() : index_of(columns, range->name(places.size())));
        const std::size_t place = places[position];
        if (place >= columns.size()) {
          reject(cell, {range->name(position)}, record);
        } else if (auto value = wanted[place] ? value_of(cell, columns[place].type) : Value{}) {
          record.values[place] = *std::move(value);
        } else {
          reject(cell, columns[place], record);
        }
      }
      return true;
    };
  }

  // The job's patterns are for times that were typed as text.
  std::optional<Value> value_of(const Cell& cell, const sql::Type& type) const {
    if (cell.kind == Kind::string || !type.is_datetime()) return sql::value_of(cell.text, type, options_.times);
    return cell.kind == Kind::timestamp_ntz ? plain_times_.read(cell.text, type) : std::nullopt;
  }

  // The column has no type if there is none for the cell.
  void reject(const Cell& cell, const Field& column, Record& record) const {
    if (!options_.rescued_column.empty())
      return record.rescued.push_back({sql::JsonNode::Form::string, cell.text, column.name});
    const std::string place = cell_name({record.line, cell.column});
    record.fault = column.type.is(Kind::null)
                       ? fmt::format("the schema has no column for cell {}", place)
                       : fmt::format("in cell {}, {}", place, misfit_text(sql::spark_json_string(cell.text), column));
    if (!options_.expects_broken_lines)
      throw malformed(record, "To keep such values, set the option rescuedDataColumn. To drop them, set mode.");
  }

  const FileOptions& options_;
  DataAddress address_;
  sql::TimeFormats plain_times_{.zone = options_.times.zone};
};

// The operation listSheets.
class SheetList final : public FileFormat {
 public:
  std::vector<Field> examine(const std::vector<DataFile>& /*files*/, const std::stop_token& /*stop*/) override {
    return columns_;
  }

  BatchReader scan(FileScan scan) const override {
    if (scan.layout.stored != columns_)
      throw Error("INVALID_OPTION_VALUE", "The columns of listSheets are fixed: sheetIndex BIGINT, sheetName STRING.");
    const auto open = [stop = scan.layout.stop](const DataFile& file, const auto& /*columns*/, const auto& /*wanted*/) {
      return [names = workbook_of(file, stop).sheet_names(), index = std::size_t{0}](Record& record) mutable {
        if (index == names.size()) return false;
        record.values[0] = Value::of_integer(index);
        record.values[1] = Value::of_text(names[index++]);
        return true;
      };
    };
    return scan_whole_files(std::move(scan), open);
  }

 private:
  std::vector<Field> columns_{{"sheetIndex", Kind::int64}, {"sheetName", Kind::string}};
};

}  // namespace

std::unique_ptr<FileFormat> excel_format(const FileOptions& options) {
  if (options.excel.lists_sheets) return std::make_unique<SheetList>();
  return std::make_unique<ExcelFormat>(options);
}

}  // namespace rowcall::warehouse
