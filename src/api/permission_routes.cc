// The permissions of jobs, workspace folders and saved queries.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "api/folders.h"
#include "service/views/run_view.h"

namespace rowcall::api {
namespace {

using service::Guarded;
using service::Permission;
using Kind = Guarded::Kind;

// By Principal::Kind.
constexpr std::array name_fields{"user_name", "group_name", "service_principal_name"};

struct Target {
  Guarded object;
  const char* type;
  const char* plural;
  fs::path folder;  // Empty unless it is one.
};

Target named_job(const Call& call) {
  const model::JobId id = call.path_id("id");
  call.site.readers.peek([&](const service::Reading& reading) { service::check_job_is_known(reading, id); });
  return {service::job_object(id), "job", "jobs"};
}

Target named_folder(const Call& call) {
  const fs::path folder = folder_with_id(call, call.path_id("id"));
  return {service::folder_object(folder.native()), "directory", "directories", folder};
}

Target named_query(const Call& call) {
  const std::string& id = call.path.at("id");
  call.site.readers.peek([&](const service::Reading& reading) {
    if (!service::find_query(reading, id)) throw not_found(fmt::format("there is no query '{}'", id));
  });
  return {service::query_object(id), "query", "queries"};
}

Json permissions_json(const Call& call, const Target& target) {
  const Team& team = *call.actor.team;
  std::map<PrincipalId, Json> held;
  const auto add = [&](const service::AccessList& list, const std::string& source) {
    for (const auto& [id, level] : list) {
      if (team.find(id) == nullptr && (level != Permission::own || !team.all().contains(id))) continue;
      Json entry{{"permission_level", service::level_name(target.object.kind, level)}, {"inherited", !source.empty()}};
      if (!source.empty()) entry["inherited_from_object"] = Json::array({source});
      held[id].push_back(std::move(entry));
    }
  };
  call.site.readers.read([&](const service::Reading& reading) {
    add(service::access_list(reading, target.object), "");
    for (fs::path folder = target.folder; folder.has_relative_path(); folder = folder.parent_path()) {
      const std::string source = fmt::format("/directories/{}", object_id(folder));
      if (folder != target.folder) add(service::access_list(reading, service::folder_object(folder.native())), source);
      const Principal* user =
          folder.parent_path() == "/Workspace/Users" ? team.find(folder.filename().native()) : nullptr;
      if (user != nullptr && user->kind != Principal::Kind::group) add({{user->id, Permission::manage}}, source);
    }
  });
  add({{admins_group, Permission::manage}}, fmt::format("/{}/", target.plural));
  Json list = Json::array();
  for (auto& [id, entries] : held) {
    const Principal& principal = team.all().at(id);
    list.push_back({{name_fields.at(static_cast<int>(principal.kind)), principal.name},
                    {"display_name", principal.display_name.empty() ? principal.name : principal.display_name},
                    {"all_permissions", std::move(entries)}});
  }
  return {{"object_id", fmt::format("/{}/{}", target.plural, call.path.at("id"))},
          {"object_type", target.type},
          {"access_control_list", std::move(list)}};
}

service::AccessList given_list(const Call& call, Kind kind) {
  service::AccessList list;
  for (const Input& entry : call.input["access_control_list"].elements()) {
    const auto is_given = [&](const char* field) { return static_cast<bool>(entry[field]); };
    if (std::ranges::count_if(name_fields, is_given) != 1)
      throw entry.refuse("needs exactly one of user_name, group_name and service_principal_name");
    Permission& level = list[call.actor.team->existing(entry[*std::ranges::find_if(name_fields, is_given)].text()).id];
    level = std::max(level, service::level_named(kind, entry["permission_level"].text()));
  }
  return list;
}

using Finder = Target (*)(const Call&);

template <Finder find>
Response show(const Call& call) {
  return permissions_json(call, find(call));
}

template <Finder find>
Response change(const Call& call) {
  const Target target = find(call);
  const service::AccessList list = given_list(call, target.object.kind);
  if (call.request.method == "PUT") {
    call.site.service.permissions().replace(call.actor, target.object, list);
  } else {
    call.site.service.permissions().update(call.actor, target.object, list);
  }
  return permissions_json(call, target);
}

template <Finder find>
Response list_levels(const Call& call) {
  const Kind kind = find(call).object.kind;
  Json levels = Json::array();
  for (const auto& [level, name] : service::levels_of(kind)) levels.push_back({{"permission_level", name}});
  return Json{{"permission_levels", std::move(levels)}};
}

template <Finder find>
void add_routes(Routes& routes, std::string_view plural) {
  const std::string pattern = fmt::format("/api/2.0/permissions/{}/{{id}}", plural);
  routes.insert(routes.end(), {{"GET", pattern, Access::read, show<find>},
                               {"PUT", pattern, Access::full, change<find>},
                               {"PATCH", pattern, Access::full, change<find>},
                               {"GET", pattern + "/permissionLevels", Access::read, list_levels<find>}});
}

}  // namespace

Routes permission_routes() {
  Routes routes;
  add_routes<named_job>(routes, "jobs");
  add_routes<named_folder>(routes, "directories");
  add_routes<named_query>(routes, "queries");
  return routes;
}

}  // namespace rowcall::api
