#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/json_records.h"
#include "warehouse/files/csv_file.h"
#include "warehouse/files/line_format.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;

std::vector<char> fields_where(const std::vector<std::size_t>& places, const std::function<bool(std::size_t)>& test) {
  std::vector<char> results(places.size());
  std::ranges::transform(places, results.begin(), test);
  return results;
}

class CsvFormat final : public LineFormat {
 public:
  using LineFormat::LineFormat;

  std::vector<Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) override {
    for (const DataFile& file : files) naming(file, [&] { examine_file(file, stop); });
    std::vector<Field> result = columns_;
    if (!options_.matches_headers) result.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) result[i].name = names_[i];
    for (Field& column : result) {
      if (column.type.is(Kind::null)) column.type = Kind::string;
    }
    return result;
  }

  std::function<RecordReader(TextFile)> open(TextFile& text, const std::vector<Field>& columns,
                                             const std::vector<bool>& wanted) const override {
    std::vector<std::string> names = CsvFile::read_header(text, options_);
    const bool goes_by_name = options_.matches_headers && !options_.schema;
    if (!goes_by_name && (options_.expects_broken_lines || !options_.has_header))
      names.resize(std::max(names.size(), columns.size()));
    return [=, this, &columns, &wanted, places = places_of(names, columns, goes_by_name)](TextFile part) {
      return reader(std::make_shared<TextFile>(std::move(part)), names, places, columns, wanted, goes_by_name);
    };
  }

 private:
  void examine_file(const DataFile& file, const std::stop_token& stop) {
    TextFile text = text_of(file);
    const std::vector<std::string> names = CsvFile::read_header(text, options_);
    const std::vector<std::size_t> places =
        options_.matches_headers ? add_by_name(names) : add_by_position(names, file);
    const auto widen = [&](TextFile part, std::vector<Field>& columns) {
      CsvFile rows(part, options_, names.size());
      rows.pass_over(fields_where(places, [&](std::size_t place) { return columns[place].type.is(Kind::string); }));
      while (rows.next()) {
        if (stop.stop_requested()) throw canceled();
        for (std::size_t i = 0; i < places.size(); ++i) {
          sql::Type& type = columns[places[i]].type;
          if (!type.is(Kind::string) && !rows.is_null(i)) widen_type(type, rows.fields[i].text, options_.times);
        }
      }
    };
    if (options_.infers_types) infer(std::move(text), columns_, widen, stop);
  }

  RecordReader reader(const std::shared_ptr<TextFile>& part, const std::vector<std::string>& names,
                      const std::vector<std::size_t>& places, const std::vector<Field>& columns,
                      const std::vector<bool>& wanted, bool goes_by_name) const {
    // Spark counts a line's values only if it needs them all.
    const bool counts = options_.dialect.multi_line || std::ranges::count(wanted, false) == 0;
    const auto rows = std::make_shared<CsvFile>(*part, options_, names.size());
    rows->pass_over(fields_where(places, [&](std::size_t place) { return place < wanted.size() && !wanted[place]; }));
    return [this, part, rows, &columns, &wanted, names, places, counts,
            width = goes_by_name ? places.size() : columns.size()](Record& record) {
      if (!rows->next()) return false;
      record.line = rows->line();
      if (counts && rows->fields.size() != width) {
        record.fault = fmt::format("it has {} for {}", counted(std::ssize(rows->fields), "value"),
                                   counted(static_cast<std::int64_t>(width), "column"));
      }
      for (std::size_t i = 0; i < places.size(); ++i) {
        const std::size_t place = places[i];
        if ((place < columns.size() && !wanted[place]) || rows->is_null(i)) continue;
        const std::string& text = rows->fields[i].text;
        if (place >= columns.size()) {
          record.rescued.push_back({sql::JsonNode::Form::string, text, names[i]});
        } else if (auto value = value_of(text, columns[place].type, options_.times)) {
          record.values[place] = *std::move(value);
        } else if (!options_.rescued_column.empty()) {
          record.rescued.push_back({sql::JsonNode::Form::string, text, columns[place].name});
        } else if (record.fault.empty()) {
          record.fault = misfit_text(sql::spark_json_string(text), columns[place]);
        }
      }
      if (!record.fault.empty() && record.needs_written) record.written = rows->written();
      return true;
    };
  }

  std::vector<std::size_t> add_by_name(const std::vector<std::string>& names) {
    std::vector<std::size_t> places;
    for (const std::string& name : names) {
      if (places.emplace_back(index_of(columns_, name)) == columns_.size()) columns_.push_back({name});
    }
    return places;
  }

  // Spark takes the names from the largest file, and puts the other files' values under them whatever their headers
  // say.
  std::vector<std::size_t> add_by_position(const std::vector<std::string>& names, const DataFile& file) {
    const bool differs = !names.empty() && !names_.empty() && !std::ranges::equal(names, names_, equals_ignoring_case);
    if (differs && !options_.expects_broken_lines) {
      throw sql::unsupported(
          0, fmt::format("reading CSV files whose {} differ", options_.has_header ? "headers" : "widths"),
          "To match their columns by name, set the option mergeSchema. To go by position as Spark "
          "does, set the option mode.");
    }
    if (!names.empty() && std::cmp_greater(file.entry.size, largest_size_)) {
      names_ = names;
      largest_size_ = file.entry.size;
    }
    columns_.resize(std::max(columns_.size(), names.size()));
    std::vector<std::size_t> places(names.size());
    std::iota(places.begin(), places.end(), 0);
    return places;
  }

  // For each of a file's fields, its column.
  std::vector<std::size_t> places_of(const std::vector<std::string>& names, const std::vector<Field>& columns,
                                     bool by_names) const {
    for (const Field& column : columns) {
      if (!column.type.is_nested()) continue;
      throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                  fmt::format("CSV cannot hold the {} column `{}`.", to_string(column.type), column.name));
    }
    std::vector<std::size_t> places;
    for (const std::string& name : names) {
      const std::size_t by_name = index_of(columns, name);
      if (options_.schema && options_.has_header && !options_.expects_broken_lines && by_name < columns.size() &&
          by_name != places.size()) {
        throw Error("MALFORMED_CSV_RECORD",
                    fmt::format("The header has `{}` as column {}, but the schema has it as column {}.", name,
                                places.size() + 1, by_name + 1),
                    {}, "List the columns in the file's order, or give their types in schemaHints.");
      }
      places.push_back(by_names ? by_name : places.size());
    }
    return places;
  }

  std::vector<Field> columns_;
  std::vector<std::string> names_;  // Where files go by position.
  std::int64_t largest_size_ = 0;
};

}  // namespace

std::unique_ptr<FileFormat> csv_format(const FileOptions& options) { return std::make_unique<CsvFormat>(options); }

}  // namespace rowcall::warehouse
