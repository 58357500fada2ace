#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace rowcall::sql {

struct CsvDialect {
  std::string separator = ",";
  std::optional<char> quote = '"';
  char escape = '\\';
  bool multi_line = false;
  bool trims_start = false;
  bool trims_end = false;
  bool takes_stray_quotes = false;  // As Spark does, where they would otherwise be an error.
};

// Gives the next line without its end, or false.
using LineReader = std::function<bool(std::string&)>;

// Cuts lines into fields by Spark's rules. DuckDB's own splitting cannot stand in for this: it drops a backslash
// inside quotes, and after a quote that is never closed it can drop the rest of the file without an error.
class CsvFields {
 public:
  // The text is not CSV. The message names the line.
  class Malformed : public Error {
   public:
    enum class Cause { unclosed_quote, stray_quote };
    Malformed(Cause why, std::string message) : Error("MALFORMED_CSV_RECORD", std::move(message)), cause(why) {}

    Cause cause;
  };
  struct Field {
    std::string text;
    bool was_quoted = false;

    bool is_null(std::string_view null_text) const { return text == null_text || (text.empty() && !was_quoted); }
  };

  CsvFields(LineReader lines, CsvDialect dialect, std::int64_t lines_before = 0)
      : lines_(std::move(lines)), dialect_(std::move(dialect)), last_line_(lines_before) {}
  static std::vector<Field> of_line(std::string line, CsvDialect dialect);

  // Skips blank lines, and those that begin with `comment`.
  bool next(std::vector<Field>& fields, std::optional<char> comment = {});
  bool skip_line();
  // `next` may then leave these fields empty.
  void pass_over(std::vector<char> unwanted) { unwanted_ = std::move(unwanted); }
  // Where the last record began, from 1.
  std::int64_t line() const { return first_line_; }
  // The last record as it was written.
  std::string written() const { return earlier_lines_ + text_; }

 private:
  void cut(std::vector<Field>& fields);
  std::string_view take_plain();
  bool continue_in_next_line(std::string& text);
  void read_quoted(std::string& text);
  // Gives whether the value ends there.
  bool read_to_closing_quote(std::string& text);
  void skip_blanks();
  bool sees_separator() const { return std::string_view(text_).substr(at_).starts_with(dialect_.separator); }

  LineReader lines_;
  CsvDialect dialect_;
  std::vector<char> unwanted_;
  std::string earlier_lines_;
  std::string text_;
  std::size_t at_ = 0;
  std::int64_t first_line_ = 0;
  std::int64_t last_line_;
};

}  // namespace rowcall::sql
