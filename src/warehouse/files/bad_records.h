#pragma once

#include "warehouse/files/formats.h"

namespace rowcall::warehouse {

// The folder for one statement's bad records, below the reader's badRecordsPath. Throws Error.
Location bad_records_folder(const Locations& locations, const sql::FileRequest& request, const std::string& path);

// Malformed records of one file, on their way to that folder. Every call throws Error.
class BadRecords {
 public:
  BadRecords(const FileLayout& layout, const DataFile& file) : layout_(layout), file_(file) {}

  // The rows that come from one line count once.
  void add(std::int64_t line, const std::string& written, const std::string& fault);
  // They are on disk when it returns.
  void save();

 private:
  const FileLayout& layout_;
  const DataFile& file_;
  std::string lines_;
  std::int64_t last_line_ = 0;
};

}  // namespace rowcall::warehouse
