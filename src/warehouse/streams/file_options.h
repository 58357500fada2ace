#pragma once

#include "warehouse/files/options.h"

namespace rowcall::warehouse {

// The options of Auto Loader, or of Spark's own source of files.
struct FileStreamOptions {
  enum class Evolution { none, rescue, fail, add, widen };
  enum class Cleaning { off, remove, move };

  // Throws Error for one that is unknown or wrong.
  explicit FileStreamOptions(const sql::FileRequest& given,
                             FileOptions::Format otherwise = FileOptions::Format::unknown);

  bool is_auto_loader() const { return request.stream == sql::FileRequest::Stream::auto_loader; }

  sql::FileRequest request;  // With only the format's options.
  FileOptions files;

  std::string schema_location;
  Evolution evolution = Evolution::none;
  std::optional<std::vector<std::string>> partition_columns;
  bool has_all_columns = false;  // In its schema, so the folder need not be listed for them.
  bool may_infer = true;

  bool includes_existing = true;
  bool allows_overwrites = false;
  bool knows_by_name = false;
  bool takes_latest_first = false;
  bool ignores_missing = false;
  std::int64_t files_per_batch = INT64_MAX;
  std::int64_t bytes_per_batch = INT64_MAX;
  std::optional<Millis> oldest_age;  // Beside the newest file that has been read.
  Millis modified_after = INT64_MIN;
  Millis modified_before = INT64_MAX;

  Cleaning cleaning = Cleaning::off;
  std::string archive;
  Millis retention = 0;
};

}  // namespace rowcall::warehouse
