#pragma once

#include <stop_token>

#include "sql/functions/text_values.h"
#include "warehouse/duckdb/parquet_engine.h"
#include "warehouse/files/listing.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

// A table's columns are those in the files, those of the partitions, perhaps one for rescued data, and `_metadata`.
struct FileLayout {
  FileOptions options;
  std::vector<DataFile> files;
  std::vector<sql::Field> stored;
  std::vector<sql::Field> partitions;
  std::stop_token stop;  // The statement's.
  std::optional<Location> bad_records;
  std::optional<std::size_t> row_ids;  // In Parquet, the column whose constant has each row's number added to it.

  // A row of the table with the values that are the same throughout the file.
  Row constants_of(const DataFile& file) const;
};

struct FileScan {
  const FileLayout& layout;
  std::vector<const DataFile*> files;  // Those whose partitions pass the filters.
  ScanRequest request;
  std::vector<sql::Field> columns;  // The request's.
};

// What Spark does with one kind of file. Everything throws Error.
class FileFormat {
 public:
  virtual ~FileFormat() = default;

  // Gives the columns that fit them all.
  virtual std::vector<sql::Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) = 0;
  virtual BatchReader scan(FileScan scan) const = 0;
};

// The options outlive the format.
std::unique_ptr<FileFormat> format_of(ParquetEngine& engine, const FileOptions& options);
std::unique_ptr<FileFormat> csv_format(const FileOptions& options);
std::unique_ptr<FileFormat> json_format(const FileOptions& options);
std::unique_ptr<FileFormat> text_format(const FileOptions& options);
std::unique_ptr<FileFormat> parquet_format(ParquetEngine& engine, const FileOptions& options);
std::unique_ptr<FileFormat> binary_format();
std::unique_ptr<FileFormat> xml_format(const FileOptions& options);
std::unique_ptr<FileFormat> excel_format(const FileOptions& options);
std::unique_ptr<FileFormat> orc_format(const FileOptions& options);

// Fills all of `bytes`.
void read_at(const Descriptor& file, std::int64_t offset, std::span<char> bytes);

// As `_metadata` gives it.
std::string url_of(const DataFile& file);
Error unreadable(const DataFile& file, const Problem& problem);

template <typename Work>
auto naming(const DataFile& file, Work work) try {
  return work();
} catch (const Error& error) {
  if (error.problem().code == "CANCELED") throw;
  throw unreadable(file, error.problem());
}

}  // namespace rowcall::warehouse
