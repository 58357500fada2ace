#include "sql/values/csv_fields.h"

#include <utility>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"

namespace rowcall::sql {
namespace {

// A quote that is never closed would otherwise bring the rest of the file into memory.
constexpr std::size_t value_bytes_max = 256 * limits::mebibyte;

// A quote counts only once another character follows it, and an escape only before a quote or itself.
std::string without_escapes(std::string_view written, char quote, char escape) {
  std::string text;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const bool is_last = i + 1 == written.size();
    if (written[i] != escape) {
      if (written[i] != quote || !is_last) text += written[i];
    } else if (!is_last && (written[i + 1] == quote || written[i + 1] == escape)) {
      text += written[++i];
    }
  }
  return text;
}

}  // namespace

bool CsvFields::skip_line() {
  at_ = 0;
  ++last_line_;
  return lines_ && lines_(text_);
}

std::vector<CsvFields::Field> CsvFields::of_line(std::string line, CsvDialect dialect) {
  CsvFields reader(nullptr, std::move(dialect));
  reader.text_ = std::move(line);
  std::vector<Field> fields;
  reader.cut(fields);
  return fields;
}

bool CsvFields::next(std::vector<Field>& fields, std::optional<char> comment) {
  const bool takes_blanks = dialect_.multi_line && dialect_.takes_stray_quotes;
  do {
    if (!skip_line()) return false;
  } while ((takes_blanks ? text_.empty() : trim(text_).empty()) || text_[0] == comment);
  first_line_ = last_line_;
  earlier_lines_.clear();
  cut(fields);
  return true;
}

void CsvFields::cut(std::vector<Field>& fields) {
  for (std::size_t count = 1;; ++count, at_ += dialect_.separator.size()) {
    Field& field = count > fields.size() ? fields.emplace_back() : fields[count - 1];
    field.text.clear();
    if (dialect_.trims_start) skip_blanks();
    field.was_quoted = at_ < text_.size() && text_[at_] == dialect_.quote;
    if (field.was_quoted) {
      read_quoted(field.text);
    } else if (const std::string_view value = take_plain(); count > unwanted_.size() || unwanted_[count - 1] == 0) {
      field.text += value;
    }
    if (at_ == text_.size()) return fields.resize(count);
  }
}

inline std::string_view CsvFields::take_plain() {
  const std::string_view rest(text_.data() + at_, text_.size() - at_);
  const std::string& separator = dialect_.separator;
  const std::string_view value = rest.substr(0, separator.size() == 1 ? rest.find(separator[0]) : rest.find(separator));
  at_ += value.size();
  return dialect_.trims_end ? value.substr(0, value.find_last_not_of(" \t") + 1) : value;
}

bool CsvFields::continue_in_next_line(std::string& text) {
  if (text.size() > value_bytes_max) {
    throw Error("LIMIT_EXCEEDED", fmt::format("A quote that opens in line {} is not closed within the limit of {} MiB.",
                                              first_line_, value_bytes_max / limits::mebibyte));
  }
  if (std::string line; dialect_.multi_line) {
    text += '\n';
    if (lines_(line)) {
      earlier_lines_ += std::exchange(text_, std::move(line)) + '\n';
      at_ = 0;
      ++last_line_;
      return true;
    }
    lines_ = nullptr;
  }
  if (dialect_.takes_stray_quotes) return false;
  throw Malformed(Malformed::Cause::unclosed_quote, fmt::format("A quote that opens in line {} is not closed{}.",
                                                                first_line_, dialect_.multi_line ? "" : " there"));
}

void CsvFields::read_quoted(std::string& text) {
  if (++at_ == text_.size() && !dialect_.multi_line) text = text_.back();
  while (!read_to_closing_quote(text)) {
  }
}

bool CsvFields::read_to_closing_quote(std::string& text) {
  const char quote = dialect_.quote.value_or('"');
  const auto sees = [&](char wanted) { return at_ < text_.size() && text_[at_] == wanted; };
  while (true) {
    if (at_ == text_.size()) {
      if (continue_in_next_line(text)) continue;
      return true;
    }
    const char next = text_[at_++];
    if (next == dialect_.escape && (sees(quote) || sees(next))) {
      text += text_[at_++];
    } else if (next == quote) {
      break;
    } else if (next != dialect_.escape || at_ < text_.size() || dialect_.multi_line) {
      text += next;
    }
  }
  // Of a run of quotes, Spark takes the last to close the value.
  for (; dialect_.takes_stray_quotes && sees(quote); ++at_) text += quote;
  if (dialect_.takes_stray_quotes && sees(dialect_.escape)) {
    // Spark loses the next separator here, and reads on as if inside quotes.
    text += {quote, text_[at_++]};
    const std::size_t end = std::min(text_.find(dialect_.separator, at_), text_.size());
    text += without_escapes(std::string_view(text_).substr(at_, end - at_), quote, dialect_.escape);
    at_ = std::min(end + dialect_.separator.size(), text_.size());
    return false;
  }
  const std::size_t after_quote = at_;
  skip_blanks();
  if (at_ == text_.size() || sees_separator()) return true;
  if (!dialect_.takes_stray_quotes) {
    throw Malformed(Malformed::Cause::stray_quote,
                    fmt::format("In line {}, a quote stands inside the quoted value \"{}.", last_line_,
                                printable(first_characters(text, 40))));
  }
  // Spark then keeps the quotes, and ends the value at the next separator.
  text = quote + text + quote;
  at_ = after_quote;
  text += take_plain();
  return true;
}

void CsvFields::skip_blanks() {
  while (at_ < text_.size() && (text_[at_] == ' ' || text_[at_] == '\t') && !sees_separator()) ++at_;
}

}  // namespace rowcall::sql
