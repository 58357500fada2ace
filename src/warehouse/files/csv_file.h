#pragma once

#include "warehouse/files/options.h"
#include "warehouse/files/text_file.h"

namespace rowcall::warehouse {

// The records of a CSV file, or of a part of one. Reading throws Error.
class CsvFile {
 public:
  // `width` is how many values the file's first record has.
  CsvFile(TextFile& text, const FileOptions& options, std::size_t width = 0)
      : options_(options),
        records_([&text](std::string& line) { return text.next(line); }, options.dialect, text.lines_read()),
        width_(width) {}

  // Gives the columns' names, and leaves the text at its first row.
  static std::vector<std::string> read_header(TextFile& text, const FileOptions& options);

  // A row with more values than there are names is an error, unless the job expects such rows. Spark drops the rest.
  bool next() {
    if (!read()) return false;
    if (fields.size() > width_ && !options_.expects_broken_lines) check_extra_values();
    return true;
  }

  bool is_null(std::size_t index) const { return index >= fields.size() || fields[index].is_null(options_.null_text); }
  void pass_over(std::vector<char> unwanted) { records_.pass_over(std::move(unwanted)); }
  std::string written() const { return records_.written(); }
  std::int64_t line() const { return records_.line(); }

  std::vector<CsvFields::Field> fields;

 private:
  bool read();
  void check_extra_values() const;
  void check_header(const std::vector<std::string>& names) const;

  const FileOptions& options_;
  CsvFields records_;
  std::size_t width_;
};

}  // namespace rowcall::warehouse
