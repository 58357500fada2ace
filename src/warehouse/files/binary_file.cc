// The format binaryFile: a row for each file.
#include <fmt/format.h>

#include "warehouse/duckdb/failure.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Value;

constexpr std::int64_t file_bytes_max = std::int64_t{1} << 30;
constexpr std::size_t batch_bytes = 16 << 20;

std::vector<Field> fixed_columns() {
  return {{"path", Kind::string},
          {"modificationTime", Kind::timestamp},
          {"length", Kind::int64},
          {"content", Kind::binary}};
}

std::string content_of(const DataFile& file) {
  if (file.entry.size > file_bytes_max)
    throw Error("LIMIT_EXCEEDED", fmt::format("It is over the limit of {} GiB for one value.", file_bytes_max >> 30));
  std::string bytes(file.entry.size, '\0');
  read_at(file.open(), 0, bytes);
  return bytes;
}

Value value_of(const DataFile& file, const std::string& column) {
  if (column == "path") return Value::of_text(url_of(file));
  if (column == "modificationTime") return Value::of_integer(sql::Int128{file.entry.modified_time} * 1000);
  if (column == "length") return Value::of_integer(file.entry.size);
  return Value::of_text(content_of(file));
}

class BinaryFormat final : public FileFormat {
 public:
  std::vector<Field> examine(const std::vector<DataFile>& /*files*/, const std::stop_token& /*stop*/) override {
    return fixed_columns();
  }

  BatchReader scan(FileScan given) const override {
    if (given.layout.stored != fixed_columns()) {
      throw Error("INVALID_OPTION_VALUE",
                  "The columns of binaryFile are fixed: path STRING, modificationTime TIMESTAMP, length BIGINT, "
                  "content BINARY.");
    }
    return [scan = std::move(given), done = std::size_t{0}]() mutable {
      Row row(scan.columns.size());
      std::size_t bytes = 0;
      return Batch::of_rows(scan.columns, sql::mapped(row, [](const Value& value) { return &value; }), [&] {
        if (done == scan.files.size() || bytes > batch_bytes) return false;
        if (scan.layout.stop.stop_requested()) throw canceled();
        const DataFile& file = *scan.files[done++];
        const Row constants = scan.layout.constants_of(file);
        for (std::size_t i = 0; i < row.size(); ++i) {
          const std::size_t place = scan.request.columns[i];
          row[i] = place < scan.layout.stored.size() ? naming(
                                                           file, [&] { return value_of(file, scan.columns[i].name); })
                                                     : constants[place];
          bytes += row[i].text.size();
        }
        return true;
      });
    };
  }
};

}  // namespace

std::unique_ptr<FileFormat> binary_format() { return std::make_unique<BinaryFormat>(); }

}  // namespace rowcall::warehouse
