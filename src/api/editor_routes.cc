// Code as an editor holds it: the markers of a query, and a notebook as cells.
#include <algorithm>

#include "api/cell_text.h"
#include "api/folders.h"
#include "bundle/code_needs.h"
#include "bundle/paths.h"
#include "bundle/workspace.h"
#include "model/notebook_formats.h"

namespace rowcall::api {
namespace {

Response list_markers(const Call& call) {
  Json names = Json::array();
  for (const bundle::Need& need : bundle::needs_of_sql({call.input["text"].text(), {"", 1, 1}}).needs)
    names.push_back(need.name);
  return Json{{"names", std::move(names)}};
}

Response show_notebook(const Call& call) {
  const bundle::Workspace workspace = workspace_of(call);
  const bundle::WorkspaceObject object = workspace.get(call.input["path"].text());
  if (object.object_type != "NOTEBOOK") throw invalid(object.path + " is not a notebook");
  const std::string text = clean_text(workspace.read(object), object.path);
  Json cells = Json::array();
  for (const model::TypedCell& cell : model::typed_cells({text, {object.file}}))
    cells.push_back({{"title", cell.title}, {"text", cell.text}});
  return Json{{"language", object.language},
              {"format", bundle::extension_of(object.file) == ".ipynb" ? "JUPYTER" : "SOURCE"},
              {"cells", std::move(cells)},
              {"version", version_of(text)}};
}

// The request's cells as a file in Databricks' source format.
model::Code source_of(const Input& input) {
  const std::string language = to_lower(input["language"].choice({"PYTHON", "SQL", "SCALA", "R"}));
  std::vector<model::TypedCell> cells;
  for (const Input& cell : input["cells"].elements())
    cells.push_back({cell["title"] ? cell_text(cell["title"]) : "", cell_text(cell["text"])});
  const std::string name = "notebook" + model::source_extension(language);
  return {clean_text(model::to_source_format(language, cells), name), {name, 1, 1}};
}

Response save_notebook(const Call& call) {
  const model::Code source = source_of(call.input);
  const bundle::Workspace workspace = workspace_of(call);
  const std::string path = call.input["path"].text();
  const std::scoped_lock lock(call.site.notebook_saves);
  if (call.input["version"]) check_version(call.input, clean_text(workspace.read(workspace.get(path)), path));
  const bundle::WorkspaceObject saved = workspace.put_notebook(
      path, source.text, bundle::extension_of(source.origin.file), call.input["overwrite"].flag());
  call.audit("workspace.change", saved.path, "written");
  return show_notebook(call);
}

Response list_widgets(const Call& call) {
  const bundle::CodeNeeds found = bundle::needs_of_notebook(model::parse_notebook(source_of(call.input)));
  std::vector<std::string> names;
  names.reserve(found.needs.size() + found.declared.size());
  for (const bundle::Need& need : found.needs) names.push_back(need.name);
  for (const std::string& name : found.declared) {
    if (std::ranges::count(found.needs, name, &bundle::Need::name) == 0) names.push_back(name);
  }
  Json widgets = Json::array();
  for (const std::string& name : names) {
    widgets.push_back({{"name", name}, {"has_default", found.declared.contains(name)}});
    if (found.defaults.contains(name)) widgets.back()["default"] = found.defaults.at(name);
  }
  return Json{{"widgets", std::move(widgets)}};
}

}  // namespace

Routes editor_routes() {
  return {{"POST", own("/sql/markers"), Access::full, list_markers},
          {"GET", own("/notebooks"), Access::read, show_notebook},
          {"POST", own("/notebooks"), Access::full, save_notebook},
          {"POST", own("/notebooks/widgets"), Access::full, list_widgets}};
}

}  // namespace rowcall::api
