#include "sql/placing.h"

#include "base/text.h"
#include "sql/functions/characters.h"

namespace rowcall::sql {

Problem placed_in_file(Problem problem, std::string_view file, std::string_view text) {
  if (problem.place.file != file || problem.place.column == 0 || problem.excerpt.empty()) return problem;
  const std::string_view line = line_at(text, problem.place.line);
  const std::size_t prefix = line.rfind(problem.excerpt);
  if (prefix == std::string_view::npos) return problem;
  problem.place.column += static_cast<int>(character_count(line.substr(0, prefix)));
  problem.excerpt = line;
  return problem;
}

}  // namespace rowcall::sql
