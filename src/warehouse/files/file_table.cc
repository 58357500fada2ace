#include "warehouse/files/file_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/records.h"
#include "sql/source.h"
#include "warehouse/files/formats.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Value;
using Mode = FileOptions::Mode;
using Reader = sql::FileRequest::Reader;

constexpr std::string_view null_partition = "__HIVE_DEFAULT_PARTITION__";

// The columns are those in the files, those of the partitions, perhaps one for rescued data, and `_metadata`.
struct Layout {
  FileOptions options;
  std::unique_ptr<FileFormat> format;
  std::vector<DataFile> files;
  std::vector<Field> stored;
  std::vector<Field> partitions;
  std::optional<std::size_t> corrupt_place;  // Of the stored column that takes a malformed record's text.
  std::vector<Field> parsed;                 // The other stored columns.
};

template <typename Work>
auto naming(const DataFile& file, Work work) try {
  return work();
} catch (const Error& error) {
  const Problem& problem = error.problem();
  if (problem.code == "CANCELED") throw;
  throw Error(problem.code == "PATH_NOT_FOUND" ? "FAILED_READ_FILE.FILE_NOT_EXIST" : problem.code,
              fmt::format("Cannot read {}. {}", file.location.shown(), problem.message), {}, problem.hint);
}

// As Java writes a URI's path, which leaves letters beyond ASCII as they are.
std::string url_encoded(std::string_view path) {
  constexpr std::string_view special = "\"#%<>?[\\]^`{|}\x7F";
  std::string result;
  for (const char c : path) {
    const bool is_plain = static_cast<unsigned char>(c) > ' ' && special.find(c) == std::string_view::npos;
    result += is_plain ? std::string(1, c) : "%" + to_upper(sql::to_hex({&c, 1}));
  }
  return result;
}

std::string url_of(const DataFile& file) {
  const std::string path = file.location.shown();
  return (path.starts_with("/Volumes/") ? "dbfs:" : "file:") + url_encoded(path);
}

class Scan {
 public:
  Scan(std::shared_ptr<const Layout> layout, std::vector<bool> wanted)
      : layout_(std::move(layout)), wanted_(std::move(wanted)) {
    const FileOptions& options = layout_->options;
    const bool rescues = !options.rescued_column.empty() && wanted_[wanted_.size() - 2];
    if (rescues) wanted_.assign(wanted_.size(), true);
    wanted_.resize(layout_->stored.size());
    if (!layout_->corrupt_place) return;
    record_.needs_written = wanted_[*layout_->corrupt_place];
    wanted_.erase(wanted_.begin() + static_cast<std::ptrdiff_t>(*layout_->corrupt_place));
    if (!record_.needs_written || std::ranges::count(wanted_, true) > 0) return;
    throw Error("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
                fmt::format("Spark does not let a query read only the column `{}` of files.", options.corrupt_column),
                {}, "Read another column too, or cache the DataFrame first.");
  }

  bool operator()(Row& row) {
    for (; next_file_ < layout_->files.size(); ++next_file_) {
      const DataFile& file = layout_->files[next_file_];
      if (naming(file, [&] { return read(file, row); })) return true;
      records_ = nullptr;
    }
    return false;
  }

 private:
  bool read(const DataFile& file, Row& row) {
    const FileOptions& options = layout_->options;
    if (!records_) begin(file, row);
    do {
      record_.values.assign(layout_->parsed.size(), {});
      record_.rescued.clear();
      record_.fault.clear();
      if (!records_(record_)) return false;
    } while (!record_.fault.empty() && options.mode == Mode::drop_malformed);
    if (!record_.fault.empty() && options.mode == Mode::fail_fast) {
      throw Error("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                  fmt::format("Line {} is malformed: {}.", record_.line, record_.fault));
    }
    if (const auto place = layout_->corrupt_place) {
      record_.values.insert(record_.values.begin() + static_cast<std::ptrdiff_t>(*place),
                            record_.fault.empty() ? Value{} : Value::of_text(std::move(record_.written)));
    }
    std::ranges::move(record_.values, row.begin());
    if (options.rescued_column.empty()) return true;
    Value& rescued = row[row.size() - 2] = {};
    if (record_.rescued.empty()) return true;
    record_.rescued.push_back({sql::JsonNode::Form::string, url_of(file), "_file_path"});
    rescued = Value::of_text(
        write_json({.form = sql::JsonNode::Form::object, .children = record_.rescued}, sql::Fractions::as_written));
    return true;
  }

  // Sets the values that are the same in all of the file's rows.
  void begin(const DataFile& file, Row& row) {
    records_ = layout_->format->open(file, layout_->parsed, wanted_);
    std::ranges::fill(row, Value{});
    for (const auto& [name, text] : file.partitions) {
      const std::size_t index = index_of(layout_->partitions, name);
      const Field& column = layout_->partitions[index];
      const auto value = text == null_partition || text.empty()
                             ? Value{}
                             : value_of(text, column.type, {.zone = layout_->options.zone});
      if (!value)
        throw Error("INVALID_PARTITION_VALUE",
                    fmt::format("'{}' does not fit the {} column `{}`.", text, to_string(column.type), name));
      row[layout_->stored.size() + index] = *value;
    }
    row.back() =
        Value::of_items({Value::of_text(url_of(file)), Value::of_text(url_encoded(file.entry.name)),
                         Value::of_integer(file.entry.size), Value::of_integer(0), Value::of_integer(file.entry.size),
                         Value::of_integer(sql::Int128{file.entry.modified_time} * 1000)});
  }

  std::shared_ptr<const Layout> layout_;
  std::vector<bool> wanted_;
  std::size_t next_file_ = 0;
  RecordReader records_;
  Record record_;
};

std::unique_ptr<FileFormat> format_of(FileEngine& engine, const FileOptions& options) {
  switch (options.format) {
    case FileOptions::Format::json:
      return json_format(engine, options);
    case FileOptions::Format::parquet:
      return parquet_format(engine, options);
    case FileOptions::Format::text:
      return text_format(engine, options);
    default:
      return csv_format(engine, options);
  }
}

std::vector<Field> partition_columns(const std::vector<DataFile>& files) {
  std::vector<Field> columns;
  for (const DataFile& file : files) {
    for (const auto& [name, text] : file.partitions) {
      const std::size_t index = index_of(columns, name);
      if (index == columns.size()) columns.push_back({name});
      if (text != null_partition && !text.empty()) columns[index].type = widened(columns[index].type, text, {});
    }
  }
  for (Field& column : columns) {
    if (column.type.is(Kind::null) || column.type.is(Kind::boolean)) column.type = Kind::string;
  }
  return columns;
}

void settle_columns(Layout& layout, const sql::FileRequest& request) {
  const FileOptions& options = layout.options;
  layout.stored = options.schema ? *options.schema : layout.format->columns();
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
    if (Field* column = column_named(name); column != nullptr && options.format != FileOptions::Format::parquet)
      column->type = Kind::string;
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
    const bool is_parsed = options.format == FileOptions::Format::csv || options.format == FileOptions::Format::json;
    if (is_parsed && is_corrupt_record_column(column, options.corrupt_column)) {
      layout.corrupt_place = layout.parsed.size();
    } else {
      layout.parsed.push_back(column);
    }
  }
}

}  // namespace

FileTable file_table(FileEngine& engine, const Volumes& volumes, const sql::FileRequest& request,
                     const KnownFiles& known, const std::stop_token& stop) {
  auto layout = std::make_shared<Layout>(read_options(request));
  FileOptions& options = layout->options;
  std::vector<DataFile>& files = layout->files =
      (request.reader == Reader::data_frame ? list_frame_files : list_files)(volumes, request, options);
  FileTable table;
  keep_new_and_complete(files, request, known, table.listed, stop);
  if (options.format == FileOptions::Format::unknown && !files.empty())
    options.format = format_by_extension(files[0].location.shown());
  if (options.format == FileOptions::Format::text) options.rescued_column.clear();
  layout->format = format_of(engine, options);
  for (const DataFile& file : files) {
    if (!options.schema) naming(file, [&] { layout->format->examine(file, stop); });
  }
  settle_columns(*layout, request);
  if (request.reader == Reader::copy_into && (files.empty() || layout->stored.empty())) return table;
  if (layout->stored.empty()) {
    throw Error(request.reader == Reader::read_files ? "CF_EMPTY_DIR_FOR_SCHEMA_INFERENCE" : "UNABLE_TO_INFER_SCHEMA",
                fmt::format("{} holds no data to take the columns from.", request.path), {},
                "Give the reader a schema.");
  }
  std::vector<Field>& columns = table.rows.columns = layout->stored;
  columns.insert(columns.end(), layout->partitions.begin(), layout->partitions.end());
  if (!options.rescued_column.empty()) columns.push_back({options.rescued_column, Kind::string});
  columns.push_back({"_metadata", sql::Type::nested(Kind::structure, {{"file_path", Kind::string},
                                                                      {"file_name", Kind::string},
                                                                      {"file_size", Kind::int64},
                                                                      {"file_block_start", Kind::int64},
                                                                      {"file_block_length", Kind::int64},
                                                                      {"file_modification_time", Kind::timestamp}})});
  table.rows.open = [layout](const RowSource::Wanted& wanted) { return Scan(layout, wanted.columns); };
  return table;
}

}  // namespace rowcall::warehouse
