#include "warehouse/duckdb/failure.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/value.h"

namespace rowcall::warehouse {
namespace {

constexpr std::string_view smuggling_mark = "Invalid Input Error: rowcall:";

void throw_if_smuggled(std::string_view message) {
  if (!message.starts_with(smuggling_mark)) return;
  const std::vector<std::string> parts = split(line_at(message.substr(smuggling_mark.size()), 1), ':');
  const Problem problem{.code = parts.at(0), .message = sql::from_hex(parts.at(1)), .hint = sql::from_hex(parts.at(2))};
  if (parts.size() == 3) throw Error(problem);
  throw sql::Fault(parse_integer(parts[3]).value_or(0), problem.code, problem.message, problem.hint);
}

Error translated(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  const std::string_view first_line = line_at(message, 1);
  const std::string_view kind = first_line.substr(0, first_line.find(" Error: "));
  const std::string_view detail = first_line.substr(std::min(kind.size() + 8, first_line.size()));
  if (kind == "INTERRUPT" || says("Interrupted!")) return canceled();
  if (says("No space left on device") || says("Disk quota exceeded") || says("File too large")) {
    return {"DISK_FULL",
            "The warehouse cannot be written, because its disk is full.",
            {},
            "Free some space and try again. What was committed is safe."};
  }
  if (kind == "Out of Memory") {
    return {"OUT_OF_MEMORY",
            "The statement needs more memory than the warehouse has.",
            {},
            "Work on fewer rows at once, or set warehouse_memory_mib in the home's rowcall.yml."};
  }
  if (kind == "IO" || kind == "FATAL" || kind == "Serialization" || kind == "Permission" || says("Failed to commit") ||
      says("replaying WAL")) {
    return {"WAREHOUSE_FAILURE", fmt::format("The warehouse's files cannot be used: {}", detail)};
  }
  if (kind == "Out of Range" || kind == "Conversion") {
    return {"ARITHMETIC_OVERFLOW",
            "A result does not fit in its type.",
            {},
            "Cast to a wider type first, or use a function such as try_add."};
  }
  if (says("More than one row returned by a subquery")) {
    return {"SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery that stands for a value gave more than one row."};
  }
  if (kind == "Catalog" && says("Table with name"))
    return {std::string(table_vanished), "A table was dropped as the statement began."};
  if (kind == "Not implemented")
    return {"UNSUPPORTED_FEATURE", fmt::format("Rowcall does not support this statement: {}", detail)};
  return {"INTERNAL_ERROR",
          fmt::format("Rowcall failed in running this statement: {}", first_line),
          {},
          "This is a fault in Rowcall. Please report it."};
}

}  // namespace

std::string smuggled(const std::exception& exception) {
  const Problem problem = problem_of(exception);
  return fmt::format("rowcall:{}:{}:{}", problem.code, sql::to_hex(problem.message), sql::to_hex(problem.hint));
}

std::string smuggled(const std::exception& exception, sql::Offset offset) {
  return fmt::format("{}:{}", smuggled(exception), offset);
}

void throw_failure(std::string_view message) {
  throw_if_smuggled(message);
  throw translated(message);
}

}  // namespace rowcall::warehouse
