#include "warehouse/files/formats.h"

#include <unistd.h>

namespace rowcall::warehouse {

std::unique_ptr<FileFormat> format_of(ParquetEngine& engine, const FileOptions& options) {
  switch (options.format) {
    case FileOptions::Format::json:
      return json_format(options);
    case FileOptions::Format::parquet:
      return parquet_format(engine, options);
    case FileOptions::Format::text:
      return text_format(options);
    case FileOptions::Format::binary:
      return binary_format();
    case FileOptions::Format::xml:
      return xml_format(options);
    case FileOptions::Format::excel:
      return excel_format(options);
    case FileOptions::Format::orc:
      return orc_format(options);
    default:
      return csv_format(options);
  }
}

void read_at(const Descriptor& file, std::int64_t offset, std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t size = pread(file.get(), bytes.data(), bytes.size(), offset);
    if (size <= 0) {
      throw Error("FAILED_READ_FILE.NO_HINT",
                  size == 0 ? "It is cut short." : std::generic_category().message(errno) + ".");
    }
    bytes = bytes.subspan(size);
    offset += size;
  }
}

}  // namespace rowcall::warehouse
