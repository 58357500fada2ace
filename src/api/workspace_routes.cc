// Notebooks and files under /Workspace.
#include <fmt/format.h>

#include "api/folders.h"
#include "base/secrecy.h"
#include "bundle/paths.h"
#include "bundle/workspace.h"
#include "model/notebook_formats.h"

namespace rowcall::api {
namespace {

using bundle::WorkspaceObject;

// As on Databricks, the answer has the /Workspace prefix only if the request had.
Json object_json(const WorkspaceObject& object, const std::string& asked) {
  const auto has_prefix = [](const std::string& path) { return (path + "/").starts_with("/Workspace/"); };
  const std::string bare = "/" / fs::path(object.path.substr(std::string_view("/Workspace").size()));
  const std::int64_t id = object_id(object.path);
  Json json{{"path", has_prefix(asked) || has_prefix(bare) ? object.path : bare},
            {"object_type", object.object_type},
            {"object_id", id},
            {"resource_id", std::to_string(id)}};
  if (object.object_type == "DIRECTORY") return json;
  if (!object.language.empty()) json["language"] = object.language;
  json["size"] = object.size;
  json["modified_at"] = object.modified_time;
  return json;
}

std::string format_of(const Input& input) {
  std::string format = input["format"].choice({"SOURCE", "AUTO", "JUPYTER", "RAW", "HTML", "DBC", "R_MARKDOWN"});
  if (format == "HTML" || format == "DBC" || format == "R_MARKDOWN")
    throw not_implemented(fmt::format("the notebook format {}", format));
  return format;
}

Response import_content(const Call& call, const std::string& path, const std::string& format, const Input& input,
                        std::string bytes) {
  const bundle::Workspace workspace = workspace_of(call);
  require_to_write(call, path);
  const bool overwrite = input["overwrite"].flag();
  WorkspaceObject object;
  if (format == "AUTO") {
    object = workspace.put(path, std::move(bytes), overwrite);
  } else if (format == "RAW") {
    object = workspace.put_file(path, bytes, overwrite);
  } else if (format == "JUPYTER") {
    object = workspace.put_notebook(path, std::move(bytes), ".ipynb", overwrite);
  } else {
    if (!input["language"]) throw input["language"].refuse("is missing, and the format SOURCE needs it");
    const std::string language = to_lower(input["language"].choice({"PYTHON", "SQL", "SCALA", "R"}));
    object = workspace.put_notebook(path, std::move(bytes), model::source_extension(language), overwrite);
  }
  call.audit("workspace.change", object.path, "written");
  return Json{{"object_id", object_id(object.path)}};
}

Response import_object(const Call& call) {
  const TextMap& form = call.request.form;
  if (form.empty()) {
    std::optional<std::string> bytes = from_base64(call.input["content"].text_or(""));
    if (!bytes) throw call.input["content"].refuse("is not base64");
    return import_content(call, call.input["path"].text(), format_of(call.input), call.input, *std::move(bytes));
  }
  model::Node fields{.kind = model::Node::Kind::map};
  for (const char* name : {"path", "format", "language", "overwrite"}) {
    if (form.contains(name)) fields.member(name).set_value(model::Node::of_text(form.at(name)));
  }
  if (!form.contains("content")) throw invalid("'content' is missing");
  const Input input(fields);
  return import_content(call, input["path"].text(), format_of(input), input, form.at("content"));
}

// How the Databricks CLI sends each file of a bundle.
Response import_file(const Call& call) {
  if (!call.request.form.empty()) throw invalid("the body must be the file's bytes, not a multipart form");
  return import_content(call, "/" + call.path.at("path"), "AUTO", call.input, call.request.body);
}

Response export_object(const Call& call) {
  const bundle::Workspace workspace = workspace_of(call);
  const std::string format = format_of(call.input);
  const WorkspaceObject object = workspace.get(call.input["path"].text());
  if (object.object_type == "DIRECTORY") throw not_implemented("exporting a folder");
  if (object.object_type == "FILE" && format == "JUPYTER") throw invalid(object.path + " is not a notebook");
  std::string bytes = workspace.read(object);
  std::string extension = bundle::extension_of(object.file);
  if (object.object_type == "NOTEBOOK" && format == (extension == ".ipynb" ? "SOURCE" : "JUPYTER")) {
    const model::Code notebook{clean_text(std::move(bytes), object.path), {object.file}};
    bytes = format == "SOURCE" ? model::to_source_format(notebook) : model::to_jupyter_format(notebook);
    extension = format == "SOURCE" ? model::source_extension(to_lower(object.language)) : ".ipynb";
  }
  if (call.input["direct_download"].flag()) return {std::move(bytes), "application/octet-stream"};
  return Json{{"content", to_base64(bytes)}, {"file_type", extension.erase(0, 1)}};
}

Response list_objects(const Call& call) {
  const std::string path = call.input["path"].text();
  const Millis since = call.input["notebooks_modified_after"].maybe_integer().value_or(0);
  Json objects = Json::array();
  for (const WorkspaceObject& object : visible_contents(call, path)) {
    if (object.object_type != "NOTEBOOK" || object.modified_time >= since) objects.push_back(object_json(object, path));
  }
  return Json{{"objects", std::move(objects)}};
}

Response get_status(const Call& call) {
  const std::string path = call.input["path"].text();
  const WorkspaceObject object = visible_object(call, path);
  Json json = object_json(object, path);
  if (object.object_type == "NOTEBOOK" && call.input["return_export_info"].flag())
    json["repos_export_format"] = bundle::extension_of(object.file) == ".ipynb" ? "JUPYTER" : "SOURCE";
  return json;
}

Response make_folders(const Call& call) {
  const std::string path = call.input["path"].text();
  workspace_of(call).make_folders(path);
  call.audit("workspace.change", full_path(path), "made");
  return done();
}

Response delete_object(const Call& call) {
  const bundle::Workspace workspace = workspace_of(call);
  const WorkspaceObject object = workspace.get(call.input["path"].text());
  workspace.remove(object.path, call.input["recursive"].flag());
  if (object.object_type == "DIRECTORY") call.site.service.permissions().forget(service::folder_object(object.path));
  call.audit("workspace.change", object.path, "deleted");
  return done();
}

Response move_object(const Call& call) {
  const std::string path = call.input["path"].text();
  const WorkspaceObject moved = workspace_of(call).move(path, call.input["to"].text());
  if (moved.object_type == "DIRECTORY")
    call.site.service.permissions().move(service::folder_object(path), service::folder_object(moved.path));
  call.audit("workspace.change", full_path(path), "moved to " + moved.path);
  return done();
}

}  // namespace

Routes workspace_routes() {
  const std::string prefix = "/api/2.0/workspace";
  return {{"POST", prefix + "/import", Access::full, import_object},
          {"POST", prefix + "-files/import-file/{path...}", Access::full, import_file, true},
          {"GET", prefix + "/export", Access::read, export_object},
          {"GET", prefix + "/list", Access::read, list_objects},
          {"GET", prefix + "/get-status", Access::read, get_status},
          {"POST", prefix + "/mkdirs", Access::full, make_folders},
          {"POST", prefix + "/delete", Access::full, delete_object},
          {"POST", own("/workspace/move"), Access::full, move_object}};
}

}  // namespace rowcall::api
