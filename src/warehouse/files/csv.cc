#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using Mode = FileOptions::Mode;

// The rows of one file, below its header.
class CsvFile {
 public:
  CsvFile(LineReader lines, const FileOptions& options)
      : options_(options), records_(std::move(lines), options.dialect) {
    for (std::int64_t i = 0; i < options.skipped_rows && records_.skip_line(); ++i) {
    }
    is_ahead_ = read();
    if (!is_ahead_) return;
    std::map<std::string, int> uses;
    for (const CsvFields::Field& field : fields) ++uses[to_lower(field.text)];
    for (const CsvFields::Field& field : fields) {
      const std::string position = std::to_string(names.size());
      names.push_back(!options.has_header || field.text.empty() ? "_c" + position
                      : uses[to_lower(field.text)] > 1          ? field.text + position
                                                                : field.text);
    }
    if (options.has_header) check_header();
    is_ahead_ = !options.has_header;
  }

  // Takes only rows with no more values than there are names. Spark would drop the rest of such a row.
  bool next() {
    while (std::exchange(is_ahead_, false) || read()) {
      const auto is_empty = [](const CsvFields::Field& field) { return field.text.empty(); };
      if (fields.size() <= names.size() || std::all_of(fields.begin() + std::ssize(names), fields.end(), is_empty))
        return true;
      if (options_.mode == Mode::drop_malformed) continue;
      throw Error("MALFORMED_CSV_RECORD",
                  fmt::format("Line {} has {}, but the first has {}.", line(), counted(std::ssize(fields), "value"),
                              names.size()),
                  {}, "A value that holds the separator needs quotes. To pass over a title, give the option skipRows.");
    }
    return false;
  }

  bool is_null(std::size_t index) const {
    return index >= fields.size() || fields[index].text == options_.null_text ||
           (fields[index].text.empty() && !fields[index].was_quoted);
  }
  std::int64_t line() const { return records_.line(); }

  std::vector<std::string> names;
  std::vector<CsvFields::Field> fields;

 private:
  bool read() try { return records_.next(fields, options_.comment); } catch (const CsvFields::Malformed& error) {
    const bool is_unclosed = error.cause == CsvFields::Malformed::Cause::unclosed_quote;
    throw Error(error.problem().code, error.problem().message, {},
                is_unclosed
                    ? "For values with line breaks, set the option multiLine to true."
                    : "For quotes that are doubled, as a spreadsheet writes them, set the option escape to '\"'.");
  }

  void check_header() const {
    const std::size_t other = names[0].find_first_of(";\t|");
    if (options_.separator_is_given || names.size() > 1 || other == std::string::npos) return;
    throw Error("MALFORMED_CSV_RECORD",
                fmt::format("Its header has no comma, but has '{}'.", printable(names[0].substr(other, 1))), {},
                "Name the separator in the option sep.");
  }

  const FileOptions& options_;
  CsvFields records_;
  bool is_ahead_ = false;  // `fields` holds a row that has not been given yet.
};

class CsvFormat final : public FileFormat {
 public:
  using FileFormat::FileFormat;

  void examine(const DataFile& file, const std::stop_token& stop) override {
    CsvFile rows(lines(file), options_);
    std::vector<std::size_t> places;
    for (const std::string& name : rows.names) {
      if (places.emplace_back(index_of(columns_, name)) == columns_.size()) columns_.push_back({name});
    }
    while (options_.infers_types && rows.next()) {
      if (stop.stop_requested()) throw canceled();
      for (std::size_t i = 0; i < places.size(); ++i) {
        sql::Type& type = columns_[places[i]].type;
        if (!rows.is_null(i)) type = widened(type, rows.fields[i].text, options_);
      }
    }
  }

  std::vector<Field> columns() const override {
    std::vector<Field> result = columns_;
    for (Field& column : result) {
      if (column.type.is(Kind::null)) column.type = Kind::string;
    }
    return result;
  }

  RecordReader open(const DataFile& file, const std::vector<Field>& columns,
                    const std::vector<bool>& wanted) const override {
    auto rows = std::make_shared<CsvFile>(lines(file), options_);
    if (options_.schema && !options_.has_header) rows->names.resize(std::max(rows->names.size(), columns.size()));
    return [this, rows, &columns, wanted, places = places_of(rows->names, columns)](Record& record) {
      if (!rows->next()) return false;
      record.line = rows->line();
      if (const std::size_t width = options_.schema ? columns.size() : places.size(); rows->fields.size() != width)
        record.fault = fmt::format("it has {} for {}", counted(std::ssize(rows->fields), "value"),
                                   counted(static_cast<std::int64_t>(width), "column"));
      for (std::size_t i = 0; i < places.size(); ++i) {
        const std::size_t place = places[i];
        if (rows->is_null(i) || (place < columns.size() && !wanted[place])) continue;
        const std::string& text = rows->fields[i].text;
        if (place >= columns.size()) {
          record.rescued.push_back({sql::JsonNode::Form::string, text, rows->names[i]});
        } else if (auto value = value_of(text, columns[place].type, options_)) {
          record.values[place] = *std::move(value);
        } else {
          record.add_misfit(columns[place], {sql::JsonNode::Form::string, text});
        }
      }
      return true;
    };
  }

 private:
  // For each of a file's fields, its column. A schema that is given goes by position.
  std::vector<std::size_t> places_of(const std::vector<std::string>& names, const std::vector<Field>& columns) const {
    for (const Field& column : columns) {
      if (!column.type.is_nested()) continue;
      throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                  fmt::format("CSV cannot hold the {} column `{}`.", to_string(column.type), column.name));
    }
    std::vector<std::size_t> places;
    for (const std::string& name : names) {
      const std::size_t by_name = index_of(columns, name);
      if (options_.schema && options_.has_header && by_name < columns.size() && by_name != places.size()) {
        throw Error("MALFORMED_CSV_RECORD",
                    fmt::format("The header has `{}` as column {}, but the schema has it as column {}.", name,
                                places.size() + 1, by_name + 1),
                    {}, "List the columns in the file's order, or give their types in schemaHints.");
      }
      places.push_back(options_.schema ? places.size() : by_name);
    }
    return places;
  }

  std::vector<Field> columns_;
};

}  // namespace

std::unique_ptr<FileFormat> csv_format(FileEngine& engine, FileOptions options) {
  return std::make_unique<CsvFormat>(engine, std::move(options));
}

}  // namespace rowcall::warehouse
