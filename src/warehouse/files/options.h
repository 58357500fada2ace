#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/file_request.h"
#include "sql/values/time_zone.h"
#include "sql/values/type.h"

namespace rowcall::warehouse {

struct CsvDialect {
  std::string separator = ",";
  std::optional<char> quote = '"';
  char escape = '\\';
  bool multi_line = false;
  bool trims_start = false;
  bool trims_end = false;
};

// A request's options, with the defaults of its reader.
struct FileOptions {
  enum class Format { unknown, csv, json, parquet, text };
  // What becomes of a row with a value that does not fit its column.
  enum class Mode { permissive, drop_malformed, fail_fast };

  Format format = Format::unknown;
  Mode mode = Mode::permissive;
  std::optional<std::vector<sql::Field>> schema;
  std::vector<sql::Field> hints;
  bool infers_types = true;
  bool primitives_as_text = false;
  bool merges_schemas = false;
  std::string rescued_column;
  bool is_recursive = false;
  bool finds_partitions = true;
  std::string name_pattern;

  std::string encoding = "utf-8";
  CsvDialect dialect;
  bool separator_is_given = false;
  bool has_header = false;
  std::int64_t skipped_rows = 0;
  std::optional<char> comment;
  std::string null_text;
  std::string date_pattern;
  std::string timestamp_pattern;
  const sql::TimeZone* zone = &sql::session_zone();  // Kept, since other threads read the rows.
};

// Throws Error for an option that is unknown or wrong.
FileOptions read_options(const sql::FileRequest& request);
// Throws Error if the name does not tell.
FileOptions::Format format_by_extension(std::string_view path);

}  // namespace rowcall::warehouse
