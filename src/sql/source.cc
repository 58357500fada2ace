#include "sql/source.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/passwords.h"
#include "base/text.h"

namespace rowcall::sql {

Fault::Fault(Offset offset, std::string code, std::string message, std::string hint)
    : Error(std::move(code), std::move(message), {}, std::move(hint)), offset_(offset) {}

Fault unsupported(Offset offset, std::string_view what, std::string hint) {
  return {offset, "UNSUPPORTED_FEATURE", fmt::format("Rowcall does not support {}.", what), std::move(hint)};
}

Fault too_complex(Offset offset, std::string_view what, std::size_t limit) {
  return {offset, "SQL_TOO_COMPLEX",
          fmt::format("The statement is past the limit of {} {}.", with_commas(static_cast<std::int64_t>(limit)), what),
          "Keep a part of it in a table."};
}

Fault wrong_argument_count(Offset offset, std::string message) {
  return {offset, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", std::move(message)};
}

Place advance(Place start, std::string_view text) {
  if (start.column == 0) start.line = std::max(start.line, 1);  // With a column, line 0 is one that Rowcall added.
  start.column = std::max(start.column, 1);
  for (const char byte : text) {
    if (byte == '\n') {
      ++start.line;
      start.column = 1;
    } else if ((byte & 0xC0) != 0x80) {
      ++start.column;
    }
  }
  return start;
}

Error locate(Problem problem, Offset offset, std::string_view script, const Place& origin) {
  const std::string_view before = script.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  problem.place = advance(origin, before);
  // The script may begin in the middle of a line, and the caret is drawn at the place's column.
  const int indent = line_start == 0 ? std::max(origin.column - 1, 0) : 0;
  problem.excerpt = std::string(indent, ' ').append(without_passwords(line_at(script.substr(line_start), 1)));
  return Error(std::move(problem));
}

}  // namespace rowcall::sql
