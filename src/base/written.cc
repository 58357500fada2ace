#include "base/written.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall {

void add_to(std::vector<Written>& all, const Written& more) {
  const auto same = std::ranges::find(all, more.target, &Written::target);
  if (same == all.end()) return all.push_back(more);
  same->writes += more.writes;
  if (more.rows) same->rows = same->rows.value_or(0) + *more.rows;
  same->is_certain &= more.is_certain;
}

std::string describe(const Written& written) {
  if (!written.is_certain) return written.target + " (outcome unknown)";
  if (!written.rows) return fmt::format("{} ({})", written.target, counted(written.writes, "change"));
  return fmt::format("{} ({}{})", written.target, counted(*written.rows, "row"),
                     written.writes > 1 ? " in " + counted(written.writes, "write") : "");
}

std::string describe(const std::vector<Written>& all) {
  constexpr std::size_t most = 10;
  std::vector<std::string> parts;
  for (const Written& written : all) {
    if (parts.size() == most) return fmt::format("{} and {} more", join(parts, ", "), all.size() - most);
    parts.push_back(describe(written));
  }
  return join(parts, ", ");
}

}  // namespace rowcall
