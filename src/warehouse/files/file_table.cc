#include "warehouse/files/file_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"
#include "warehouse/files/bad_records.h"
#include "warehouse/files/formats.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Value;
using Reader = sql::FileRequest::Reader;

constexpr std::string_view null_partition = "__HIVE_DEFAULT_PARTITION__";

// As Java writes a URI's path, which leaves letters beyond ASCII as they are.
std::string url_encoded(std::string_view path) { return sql::percent_encoded(path, " \"#%<>?[\\]^`{|}"); }

class FileTable final : public TableProvider {
 public:
  FileTable(std::vector<Field> columns, std::unique_ptr<FileLayout> layout, std::unique_ptr<FileFormat> format)
      : TableProvider(std::move(columns)), layout_(std::move(layout)), format_(std::move(format)) {}

  BatchReader scan(const ScanRequest& request) const override {
    FileScan scan{*layout_, {}, request, columns(request)};
    for (const DataFile& file : layout_->files) {
      const Row constants = naming(file, [&] { return layout_->constants_of(file); });
      const auto may_pass = [&](const sql::ColumnFilter& filter) {
        return filter.column - layout_->stored.size() >= layout_->partitions.size() ||
               filter.passes(constants[filter.column]);
      };
      if (std::ranges::all_of(request.filters, may_pass)) scan.files.push_back(&file);
    }
    return format_->scan(std::move(scan));
  }

 private:
  std::unique_ptr<FileLayout> layout_;
  std::unique_ptr<FileFormat> format_;
};

std::vector<Field> partition_columns(const std::vector<DataFile>& files) {
  std::vector<Field> columns;
  for (const DataFile& file : files) {
    for (const auto& [name, text] : file.partitions) {
      const std::size_t index = index_of(columns, name);
      if (index == columns.size()) columns.push_back({name});
      if (text != null_partition && !text.empty()) widen_type(columns[index].type, text, {});
    }
  }
  for (Field& column : columns) {
    if (column.type.is(Kind::null) || column.type.is(Kind::boolean)) column.type = Kind::string;
  }
  return columns;
}

void settle_columns(FileLayout& layout, const sql::FileRequest& request) {
  const FileOptions& options = layout.options;
  layout.partitions = partition_columns(layout.files);
  for (Field& partition : layout.partitions) {
    const std::size_t index = index_of(layout.stored, partition.name);
    if (index == layout.stored.size()) continue;
    if (options.schema) partition.type = layout.stored[index].type;
    layout.stored.erase(layout.stored.begin() + static_cast<std::ptrdiff_t>(index));
  }
  const auto column_named = [&](const std::string& name) -> Field* {
    for (std::vector<Field>* columns : {&layout.stored, &layout.partitions}) {
      if (const std::size_t index = index_of(*columns, name); index < columns->size()) return &(*columns)[index];
    }
    return nullptr;
  };
  for (const std::string& name : request.text_columns) {
    if (Field* column = column_named(name); column != nullptr && !options.stores_types()) column->type = Kind::string;
  }
  for (const Field& hint : options.hints) {
    Field* column = column_named(hint.name);
    (column != nullptr ? *column : layout.stored.emplace_back(hint)).type = hint.type;
  }
  for (const Field& column : layout.stored) {
    for (const Kind kind : {Kind::variant, Kind::year_month, Kind::day_time, Kind::calendar_interval}) {
      if (!column.type.contains(kind)) continue;
      throw sql::unsupported(0, fmt::format("reading {} from files", to_string(column.type)),
                             "Read a STRING, and convert it.");
    }
  }
}

}  // namespace

std::string url_of(const DataFile& file) { return url_encoded(file.location.url()); }

Error unreadable(const DataFile& file, const Problem& problem) {
  return {problem.code == "PATH_NOT_FOUND" ? "FAILED_READ_FILE.FILE_NOT_EXIST" : problem.code,
          fmt::format("Cannot read {}. {}", file.location.shown(), problem.message),
          {},
          problem.hint};
}

Row FileLayout::constants_of(const DataFile& file) const {
  if (!file.constants.empty()) return file.constants;
  Row row(stored.size() + partitions.size() + (options.rescued_column.empty() ? 0 : 1));
  for (const auto& [name, text] : file.partitions) {
    const std::size_t index = index_of(partitions, name);
    const Field& column = partitions[index];
    const auto value =
        text == null_partition || text.empty() ? Value{} : value_of(text, column.type, {.zone = options.times.zone});
    if (!value)
      throw Error("INVALID_PARTITION_VALUE",
                  fmt::format("'{}' does not fit the {} column `{}`.", text, to_string(column.type), name));
    row[stored.size() + index] = *value;
  }
  row.push_back(
      Value::of_items({Value::of_text(url_of(file)), Value::of_text(url_encoded(file.entry.name)),
                       Value::of_integer(file.entry.size), Value::of_integer(0), Value::of_integer(file.entry.size),
                       Value::of_integer(sql::Int128{file.entry.modified_time} * 1000)}));
  return row;
}

sql::FoundFiles find_files(ParquetEngine& engine, const Locations& locations, const sql::FileRequest& request,
                           const KnownFiles& known, const std::stop_token& stop) {
  auto layout = std::make_unique<FileLayout>(FileLayout{.options = read_options(request), .stop = stop});
  FileOptions& options = layout->options;
  std::vector<DataFile>& files = layout->files =
      (request.reader == Reader::data_frame ? list_frame_files : list_files)(locations, request, options);
  sql::FoundFiles found;
  keep_new_and_complete(files, request, known, found, stop);
  if (options.format == FileOptions::Format::unknown && !files.empty())
    options = read_options(request, format_by_extension(files[0].location.shown()));
  if (!options.bad_records_path.empty())
    layout->bad_records = bad_records_folder(locations, request, options.bad_records_path);
  std::unique_ptr<FileFormat> format = format_of(engine, options);
  layout->stored = options.schema ? *options.schema : format->examine(files, stop);
  settle_columns(*layout, request);
  // Files without columns are not scanned, so their bad records would go unreported.
  const bool has_nothing = files.empty() || (layout->stored.empty() && !layout->bad_records);
  if (request.reader == Reader::copy_into && has_nothing) return found;
  if (layout->stored.empty()) {
    throw Error(request.reader == Reader::read_files ? "CF_EMPTY_DIR_FOR_SCHEMA_INFERENCE" : "UNABLE_TO_INFER_SCHEMA",
                fmt::format("{} holds no data to take the columns from.", request.path), {},
                "Give the reader a schema.");
  }
  std::vector<Field> columns = layout->stored;
  columns.insert(columns.end(), layout->partitions.begin(), layout->partitions.end());
  if (!options.rescued_column.empty()) columns.push_back({options.rescued_column, Kind::string});
  columns.push_back({"_metadata", sql::Type::nested(Kind::structure, {{"file_path", Kind::string},
                                                                      {"file_name", Kind::string},
                                                                      {"file_size", Kind::int64},
                                                                      {"file_block_start", Kind::int64},
                                                                      {"file_block_length", Kind::int64},
                                                                      {"file_modification_time", Kind::timestamp}})});
  sql::Object table =
      provided_table({request.path}, std::make_shared<FileTable>(columns, std::move(layout), std::move(format)));
  table.columns.back().is_hidden = true;
  found.table = shared(std::move(table));
  return found;
}

}  // namespace rowcall::warehouse
