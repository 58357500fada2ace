#include "api/permits.h"

#include <map>

#include <fmt/format.h>

#include "api/folders.h"

namespace rowcall::api {
namespace {

using service::Permission;
using Rule = void (*)(const Call&);

constexpr Permission view = Permission::view;
constexpr Permission run = Permission::run;
constexpr Permission edit = Permission::edit;
constexpr Permission manage = Permission::manage;

// A rule must read its id from where the handler does: a request can hold one name in its path and in its body.

void anyone(const Call& /*call*/) {}
// The handler acts as the caller, and shows or changes only what the caller may.
void as_caller(const Call& /*call*/) {}

template <Permission needed>
void job(const Call& call) {
  call.require(service::job_object(call.input["job_id"].integer()), needed);
}

void job_in_path(const Call& call) { call.require(service::job_object(call.path_id("job_id")), view); }

void require_on_run(const Call& call, service::Id run_id, Permission needed) {
  call.site.readers.peek(
      [&](const service::Reading& reading) { service::require_level_on_run(reading, call.actor, run_id, needed); });
}

template <Permission needed>
void job_run(const Call& call) {
  require_on_run(call, call.input["run_id"].integer(), needed);
}

template <Permission needed>
void run_in_path(const Call& call) {
  require_on_run(call, call.path_id("run_id"), needed);
}

void cancel_all(const Call& call) {
  if (!call.input["job_id"]) throw only_for_admins("cancel the runs of every job");
  job<run>(call);
}

// The handler checks the settings themselves.
void unsaved_settings(const Call& call) {
  if (const auto id = call.input["edit_of"].maybe_integer()) call.require(service::job_object(*id), manage);
}

void plan(const Call& call) {
  if (call.input["job_id"]) job<run>(call);
  unsaved_settings(call);
}

template <Permission needed>
void job_with_id(const Call& call) {
  call.require(service::job_object(call.path_id("id")), needed);
}

template <Permission needed>
void directory(const Call& call) {
  call.require(service::folder_object(folder_with_id(call, call.path_id("id")).native()), needed);
}

template <Permission needed>
void query(const Call& call) {
  call.require(service::query_object(call.path.at("id")), needed);
}

template <Permission needed>
void scope(const Call& call) {
  call.require(named_scope(call), needed);
}

template <Permission needed>
void object(const Call& call) {
  require_on_object(call, call.input["path"].text(), needed);
}

void object_to_see(const Call& call) { require_to_see(call, call.input["path"].text()); }
void object_to_write(const Call& call) { require_to_write(call, call.input["path"].text()); }
void folder_to_make(const Call& call) { require_to_make(call, call.input["path"].text()); }

// Moving a thing changes who may use it.
void object_to_move(const Call& call) {
  object<manage>(call);
  object_to_write(call);
  require_to_write(call, call.input["to"].text());
}

void volume(const Call& call) {
  const std::string path = "/" + ConfinedFolder::parse(call.path.at("path")).native();
  if (!path.starts_with("/Volumes/")) throw only_for_admins("name files that are not in one volume");
  call.site.service.warehouse().check_file_access(call.actor.id, Address::parse(path), !call.request.only_reads());
}

const std::map<std::string_view, Rule>& rules() {
  static const std::map<std::string_view, Rule> table{
      {"GET /api/rowcall/1/routes", anyone},
      {"GET /api/rowcall/1/session", anyone},
      {"POST /api/rowcall/1/session", anyone},
      {"DELETE /api/rowcall/1/session", anyone},
      {"POST /api/rowcall/1/sql/markers", anyone},
      {"POST /api/rowcall/1/notebooks/widgets", anyone},
      {"POST /api/rowcall/1/export/yaml", anyone},
      {"POST /api/rowcall/1/export/csv", anyone},

      {"GET /api/2.0/preview/scim/v2/Me", anyone},
      {"GET /api/2.0/preview/scim/v2/Users", anyone},
      {"GET /api/2.0/preview/scim/v2/Users/{id}", anyone},
      {"GET /api/2.0/preview/scim/v2/Groups", anyone},
      {"GET /api/2.0/preview/scim/v2/Groups/{id}", anyone},
      {"GET /api/2.0/preview/scim/v2/ServicePrincipals", anyone},
      {"GET /api/2.0/preview/scim/v2/ServicePrincipals/{id}", anyone},
      {"POST /api/2.0/token/create", as_caller},
      {"GET /api/2.0/token/list", as_caller},
      {"POST /api/2.0/token/delete", as_caller},

      {"GET /api/2.0/permissions/jobs/{id}", job_with_id<view>},
      {"PUT /api/2.0/permissions/jobs/{id}", job_with_id<manage>},
      {"PATCH /api/2.0/permissions/jobs/{id}", job_with_id<manage>},
      {"GET /api/2.0/permissions/jobs/{id}/permissionLevels", job_with_id<view>},
      {"GET /api/2.0/permissions/directories/{id}", directory<view>},
      {"PUT /api/2.0/permissions/directories/{id}", directory<manage>},
      {"PATCH /api/2.0/permissions/directories/{id}", directory<manage>},
      {"GET /api/2.0/permissions/directories/{id}/permissionLevels", directory<view>},
      {"GET /api/2.0/permissions/queries/{id}", query<view>},
      {"PUT /api/2.0/permissions/queries/{id}", query<manage>},
      {"PATCH /api/2.0/permissions/queries/{id}", query<manage>},
      {"GET /api/2.0/permissions/queries/{id}/permissionLevels", query<view>},

      {"POST /api/2.2/jobs/create", as_caller},
      {"GET /api/2.2/jobs/list", as_caller},
      {"GET /api/2.2/jobs/get", job<view>},
      {"POST /api/2.2/jobs/run-now", job<run>},
      {"POST /api/2.2/jobs/reset", job<manage>},
      {"POST /api/2.2/jobs/update", job<manage>},
      {"POST /api/2.2/jobs/delete", job<manage>},
      {"GET /api/rowcall/1/jobs/{job_id}/history", job_in_path},
      {"GET /api/rowcall/1/jobs/{job_id}/grid", job_in_path},
      {"POST /api/rowcall/1/validate", unsaved_settings},
      {"POST /api/rowcall/1/plan", plan},

      {"POST /api/2.2/jobs/runs/submit", as_caller},
      {"GET /api/2.2/jobs/runs/list", as_caller},
      {"GET /api/2.2/jobs/runs/get", job_run<view>},
      {"GET /api/2.2/jobs/runs/get-output", job_run<view>},
      {"POST /api/2.2/jobs/runs/cancel", job_run<run>},
      {"POST /api/2.2/jobs/runs/cancel-all", cancel_all},
      {"POST /api/2.2/jobs/runs/repair", job_run<run>},
      {"POST /api/2.2/jobs/runs/delete", job_run<manage>},
      {"POST /api/rowcall/1/notebooks/run", as_caller},
      {"POST /api/rowcall/1/notebooks/sessions", as_caller},
      {"DELETE /api/rowcall/1/notebooks/sessions/{id}", as_caller},
      {"POST /api/rowcall/1/notebooks/sessions/{id}/cell", as_caller},
      {"GET /api/rowcall/1/notebooks/sessions/{id}/cell", as_caller},
      {"GET /api/rowcall/1/runs", as_caller},
      {"GET /api/rowcall/1/recent-runs", as_caller},
      {"GET /api/rowcall/1/runs/{run_id}/progress", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/iterations", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/iterations.csv", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/neighbours", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/errors", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/attempts", run_in_path<view>},
      {"GET /api/rowcall/1/runs/{run_id}/tasks/{task_key}/timeline", run_in_path<view>},
      {"POST /api/rowcall/1/runs/{run_id}/repair", run_in_path<run>},
      {"POST /api/rowcall/1/runs/{run_id}/resume", run_in_path<run>},

      {"POST /api/2.0/sql/queries", anyone},
      {"GET /api/2.0/sql/queries", as_caller},
      {"GET /api/2.0/sql/queries/{id}", query<view>},
      {"PATCH /api/2.0/sql/queries/{id}", query<edit>},
      {"DELETE /api/2.0/sql/queries/{id}", query<manage>},

      {"POST /api/2.0/sql/statements", as_caller},
      {"POST /api/2.0/sql/statements/", as_caller},
      {"GET /api/2.0/sql/statements/{id}", as_caller},
      {"GET /api/2.0/sql/statements/{id}/result/chunks/{index}", as_caller},
      {"POST /api/2.0/sql/statements/{id}/cancel", as_caller},
      {"DELETE /api/2.0/sql/statements/{id}", as_caller},
      {"POST /api/2.0/sql/sessions", as_caller},
      {"POST /api/2.0/sql/sessions/", as_caller},
      {"DELETE /api/2.0/sql/sessions/{session_id}", as_caller},
      {"GET /api/2.0/sql/statements/{id}/status", as_caller},
      {"POST /api/2.0/sql/warehouses/{warehouse_id}/sessions", as_caller},
      {"DELETE /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}", as_caller},
      {"POST /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements", as_caller},
      {"GET /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements/{id}", as_caller},
      {"DELETE /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements/{id}", as_caller},
      {"GET /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements/{id}/status", as_caller},
      {"GET /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements/{id}/result/chunks/{index}",
       as_caller},
      {"POST /api/2.0/sql/warehouses/{warehouse_id}/sessions/{session_id}/statements/{id}/cancel", as_caller},
      {"GET /api/2.0/connector-service/feature-flags/{driver...}", anyone},
      {"POST /sql/1.0/warehouses/{id}", as_caller},
      {"POST /sql/1.0/endpoints/{id}", as_caller},
      {"POST /sql/protocolv1/o/{workspace}/{id}", as_caller},
      {"GET /api/2.0/sql/warehouses", as_caller},
      {"GET /api/2.0/sql/warehouses/{id}", as_caller},

      {"GET /api/2.1/unity-catalog/current-metastore-assignment", anyone},
      {"GET /api/2.1/unity-catalog/catalogs", as_caller},
      {"POST /api/2.1/unity-catalog/catalogs", as_caller},
      {"GET /api/2.1/unity-catalog/catalogs/{name}", as_caller},
      {"PATCH /api/2.1/unity-catalog/catalogs/{name}", as_caller},
      {"DELETE /api/2.1/unity-catalog/catalogs/{name}", as_caller},
      {"GET /api/2.1/unity-catalog/schemas", as_caller},
      {"POST /api/2.1/unity-catalog/schemas", as_caller},
      {"GET /api/2.1/unity-catalog/schemas/{name}", as_caller},
      {"PATCH /api/2.1/unity-catalog/schemas/{name}", as_caller},
      {"DELETE /api/2.1/unity-catalog/schemas/{name}", as_caller},
      {"GET /api/2.1/unity-catalog/tables", as_caller},
      {"GET /api/2.1/unity-catalog/tables/{name}", as_caller},
      {"PATCH /api/2.1/unity-catalog/tables/{name}", as_caller},
      {"DELETE /api/2.1/unity-catalog/tables/{name}", as_caller},
      {"GET /api/2.1/unity-catalog/tables/{name}/exists", as_caller},
      {"GET /api/2.1/unity-catalog/volumes", as_caller},
      {"POST /api/2.1/unity-catalog/volumes", as_caller},
      {"GET /api/2.1/unity-catalog/volumes/{name}", as_caller},
      {"PATCH /api/2.1/unity-catalog/volumes/{name}", as_caller},
      {"DELETE /api/2.1/unity-catalog/volumes/{name}", as_caller},
      {"GET /api/2.1/unity-catalog/permissions/{type}/{name}", as_caller},
      {"PATCH /api/2.1/unity-catalog/permissions/{type}/{name}", as_caller},
      {"GET /api/2.1/unity-catalog/effective-permissions/{type}/{name}", as_caller},
      {"GET /api/rowcall/1/catalog", as_caller},
      {"GET /api/rowcall/1/tables/{name}", as_caller},
      {"GET /api/rowcall/1/tables/{name}/rows", as_caller},
      {"POST /api/rowcall/1/tables/{name}/rows", as_caller},

      {"POST /api/2.0/workspace/import", as_caller},  // Its path may be in a form.
      {"POST /api/2.0/workspace-files/import-file/{path...}", as_caller},
      {"GET /api/2.0/workspace/export", object<view>},
      {"GET /api/2.0/workspace/list", object_to_see},
      {"GET /api/2.0/workspace/get-status", object_to_see},
      {"POST /api/2.0/workspace/mkdirs", folder_to_make},
      {"POST /api/2.0/workspace/delete", object<edit>},
      {"POST /api/rowcall/1/workspace/move", object_to_move},
      {"GET /api/rowcall/1/notebooks", object<view>},
      {"POST /api/rowcall/1/notebooks", object_to_write},

      {"GET /api/2.0/fs/files/{path...}", volume},
      {"PUT /api/2.0/fs/files/{path...}", volume},
      {"POST /api/2.0/fs/files/{path...}", volume},
      {"DELETE /api/2.0/fs/files/{path...}", volume},
      {"GET /api/2.0/fs/directories/{path...}", volume},
      {"HEAD /api/2.0/fs/directories/{path...}", volume},
      {"PUT /api/2.0/fs/directories/{path...}", volume},
      {"DELETE /api/2.0/fs/directories/{path...}", volume},

      {"GET /api/2.0/dbfs/get-status", as_caller},
      {"GET /api/2.0/dbfs/list", as_caller},
      {"GET /api/2.0/dbfs/read", as_caller},
      {"POST /api/2.0/dbfs/put", as_caller},
      {"POST /api/2.0/dbfs/create", as_caller},
      {"POST /api/2.0/dbfs/add-block", as_caller},
      {"POST /api/2.0/dbfs/close", as_caller},
      {"POST /api/2.0/dbfs/mkdirs", as_caller},
      {"POST /api/2.0/dbfs/delete", as_caller},

      {"POST /api/2.0/secrets/scopes/create", anyone},
      {"GET /api/2.0/secrets/scopes/list", as_caller},
      {"POST /api/2.0/secrets/scopes/delete", scope<manage>},
      {"GET /api/2.0/secrets/list", scope<view>},
      {"GET /api/2.0/secrets/get", scope<view>},
      {"POST /api/2.0/secrets/put", scope<edit>},
      {"POST /api/2.0/secrets/delete", scope<edit>},
      {"POST /api/2.0/secrets/acls/put", scope<manage>},
      {"POST /api/2.0/secrets/acls/delete", scope<manage>},
      {"GET /api/2.0/secrets/acls/get", scope<manage>},
      {"GET /api/2.0/secrets/acls/list", scope<manage>},
  };
  return table;
}

}  // namespace

void check_permit(const Route& route, const Call& call) {
  if (route.access == Access::open || call.actor.is_admin()) return;
  const std::string name = fmt::format("{} {}", route.method, route.pattern);
  const auto found = rules().find(name);
  if (found == rules().end()) throw only_for_admins("use " + name);
  found->second(call);
}

service::Guarded named_scope(const Call& call) { return service::scope_object(to_lower(call.input["scope"].text())); }

}  // namespace rowcall::api
