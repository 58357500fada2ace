#include <fmt/format.h>

#include "base/json.h"
#include "bundle/workspace.h"
#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/backup/backup.h"

namespace rowcall::cli {
namespace {

Json query_json(const service::QueryRecord& query) {
  return {{"id", query.id}, {"display_name", query.name}, {"query_text", query.text}};
}

Json object_json(const bundle::WorkspaceObject& object) {
  Json json{{"path", object.path}, {"object_type", object.object_type}};
  if (!object.language.empty()) json["language"] = object.language;
  if (object.object_type != "DIRECTORY") json["size"] = object.size;
  return json;
}

}  // namespace

int save_query(const Context& context) {
  if (trim(context.options.name).empty()) throw UsageError("INVALID_USAGE", "a query needs a name");
  const service::QueryRecord query =
      context.service->queries().save_named(context.options.name, context.invocation.input.value());
  return answer(context, query_json(query), fmt::format("Saved query '{}' with id {}", query.name, query.id));
}

int list_queries(const Context& context) {
  std::vector<service::QueryRecord> queries;
  context.read([&](const service::Reading& reading) { queries = service::find_queries(reading); });
  Json list = Json::array();
  for (const service::QueryRecord& query : queries) list.push_back(query_json(query));
  if (context.options.json) return answer(context, list, "");
  TextTable table(context.console, {{"name"}, {"id", Look::number}, {"saved", Look::number}});
  for (const service::QueryRecord& query : queries)
    table.add({query.name, query.id, format_local_time(query.update_time)});
  table.finish();
  return exit_success;
}

int import_to_workspace(const Context& context) {
  context.home.create();
  const bundle::WorkspaceObject object = bundle::Workspace(context.home.workspace_folder())
                                             .import_file(context.resolve(context.options.file), context.options.path);
  return answer(context, object_json(object),
                fmt::format("Imported the {} {}", to_lower(object.object_type), object.path));
}

int list_workspace(const Context& context) {
  const std::string& path = context.options.path;
  const auto objects = bundle::Workspace(context.home.workspace_folder()).list(path.empty() ? "/Workspace" : path);
  Json list = Json::array();
  for (const bundle::WorkspaceObject& object : objects) list.push_back(object_json(object));
  if (context.options.json) return answer(context, list, "");
  TextTable table(context.console, {{"type"}, {"language"}, {"path"}});
  for (const bundle::WorkspaceObject& object : objects) table.add({object.object_type, object.language, object.path});
  table.finish();
  return exit_success;
}

int back_up_home(const Context& context) {
  const fs::path folder = context.resolve(context.options.path).lexically_normal();
  service::back_up(context.home, context.service->warehouses(), context.service->deployments(), folder);
  return answer(context, {{"path", folder.string()}}, "Backed up the home to " + folder.string());
}

int restore_home(const Context& context) {
  service::restore(context.resolve(context.options.path), context.home);
  const std::string folder = context.home.folder().string();
  return answer(context, {{"path", folder}}, "Restored the backup to " + folder);
}

int set_retention(const Context& context) {
  const std::optional<std::string>& given = context.options.text;
  constexpr int days_max = 36'500;
  const std::int64_t wanted = parse_integer(given.value_or("")).value_or(0);
  if (given && given != "off" && (wanted < 1 || wanted > days_max)) {
    throw UsageError("INVALID_USAGE", fmt::format("DAYS is off or a whole number from 1 to {}, not '{}'",
                                                  with_commas(days_max), *given));
  }
  service::Retention retention = context.service->retention();
  if (given) retention.set_days(given == "off" ? std::nullopt : std::optional(wanted));
  const std::optional<std::int64_t> days = retention.days();
  const std::int64_t deleted = given ? retention.apply() : 0;
  std::string text = days ? fmt::format("Ended runs are kept for {}.", counted(*days, "day")) : "Every run is kept.";
  if (deleted > 0) text += fmt::format(" Deleted {}.", counted(deleted, "run"));
  return answer(context, {{"days", days ? Json(*days) : Json()}, {"deleted_runs", deleted}}, text);
}

}  // namespace rowcall::cli
