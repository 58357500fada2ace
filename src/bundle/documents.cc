#include "bundle/documents.h"

#include <algorithm>

#include "base/text.h"
#include "bundle/paths.h"
#include "bundle/yaml.h"
#include "model/document_builder.h"

namespace rowcall::bundle {

model::Node Documents::read(const fs::path& file) {
  const model::Source& source = sources_.emplace_back(file.string(), read_text_file(file));
  return extension_of(file) == ".json" ? model::read_json(source, report_) : read_yaml(source, aliases_, report_);
}

model::Node Documents::read_json(const fs::path& name, std::string text) {
  return model::read_json(made_.emplace_back(name.string(), std::move(text)), report_);
}

std::vector<fs::path> Documents::files() const {
  std::vector<fs::path> files;
  std::ranges::transform(sources_, std::back_inserter(files), &model::Source::name);
  return files;
}

std::string_view Documents::line(const Place& place) const {
  const auto found = std::ranges::find(sources_, place.file, &model::Source::name);
  return found != sources_.end() ? line_at(found->text(), place.line) : "";
}

bool is_settings_file(const fs::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".yml" || extension == ".yaml" || extension == ".json";
}

fs::path folder_of(const model::Node& node, const fs::path& otherwise) {
  return node.spot.source != nullptr ? fs::path(node.spot.source->name()).parent_path() : otherwise;
}

}  // namespace rowcall::bundle
