#include "bundle/volume_mapping.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/paths.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

Volumes::Mapping read_file(const fs::path& folder) {
  const fs::path file = folder / "rowcall.yml";
  if (!is_file(file)) return {};
  model::Report report;
  report.conceal_urls_in(file);
  Volumes::Mapping mapping;
  try {
    Documents documents(report);
    model::Node root = documents.read(file);
    mapping = read_volume_mapping(root.find("volumes"), folder, report);
  } catch (const Error& error) {
    report.add(error.problem());
  }
  for (const Problem& problem : report.problems()) {
    if (problem.severity == Severity::error) throw Error(problem);
  }
  return mapping;
}

}  // namespace

Volumes::Mapping read_volume_mapping(model::Node* settings, const fs::path& folder, model::Report& report) {
  model::Fields fields(report);
  Volumes::Mapping mapping;
  for (const model::Node& entry : fields.members(settings)) {
    const std::vector<std::string> parts = split(entry.key, '.');
    if (parts.size() != 3 || std::ranges::count(parts, "") > 0 || entry.key.find('/') != std::string::npos) {
      report.error(entry.name_spot(), "INVALID_VALUE",
                   fmt::format("'{}' is not of the form catalog.schema.volume", entry.key));
    } else if (entry.kind != model::Node::Kind::text || entry.text.empty()) {
      report.error(entry.name_spot(), "INVALID_VALUE",
                   fmt::format("the volume '{}' needs the path of a folder", entry.key));
    } else {
      mapping[to_lower(entry.key)] = tidy(folder / entry.text);
    }
  }
  return mapping;
}

Volumes::Mapping volume_mapping_of(const fs::path& folder, const fs::path& home) {
  Volumes::Mapping mapping = read_file(home / folder);
  if (!folder.empty()) mapping.merge(read_file(home));
  return mapping;
}

}  // namespace rowcall::bundle
