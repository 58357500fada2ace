#include "bundle/rowcall_file.h"

#include <algorithm>

#include <fmt/format.h>

#include "bundle/documents.h"
#include "bundle/paths.h"

namespace rowcall::bundle {

fs::path rowcall_file(const fs::path& folder) { return folder / "rowcall.yml"; }

std::optional<Problem> read_rowcall_file(const fs::path& folder,
                                         const std::function<void(model::Node& root, model::Report& report)>& read) {
  const fs::path file = rowcall_file(folder);
  if (!is_file(file)) return std::nullopt;
  model::Report report;
  report.conceal_urls_in(file);
  try {
    Documents documents(report);
    model::Node root = documents.read(file);
    read(root, report);
  } catch (const Error& error) {
    report.add(error.problem());
  }
  for (const Problem& problem : report.problems()) {
    if (problem.severity == Severity::error) return problem;
  }
  return std::nullopt;
}

void check_targets(const fs::path& folder, const std::vector<std::string>& targets, model::Report& report) {
  if (report.has_errors()) return;
  read_rowcall_file(folder, [&](const model::Node& root, model::Report& /*of_the_file*/) {
    for (const model::Node& target : root["targets"].children) {
      if (target.children.empty() || std::ranges::count(targets, target.key) > 0) continue;
      report.add({"UNKNOWN_TARGET",
                  fmt::format("the bundle has no target '{}'", target.key),
                  {rowcall_file(folder).string()},
                  report.suggest(target.key, [&] { return targets; })});
    }
  });
}

}  // namespace rowcall::bundle
