#include "sql/quoting.h"

#include "base/text.h"
#include "sql/mapped.h"

namespace rowcall::sql {

std::string quoted_name(const std::vector<std::string>& parts) { return join(mapped(parts, backquote), "."); }

std::string quoted_string(std::string_view text) {
  return "'" + join(split(join(split(text, '\\'), R"(\\)"), '\''), R"(\')") + "'";
}

std::string use_statements(std::string_view catalog, std::string_view schema) {
  std::string line;
  if (!catalog.empty()) line += "USE CATALOG " + backquote(catalog) + ";";
  if (!schema.empty()) line += "USE SCHEMA " + backquote(schema) + ";";
  return line.empty() ? line : line + "\n";
}

}  // namespace rowcall::sql
