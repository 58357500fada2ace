// Discovery, the current user, and a browser's session.
#include "api/access.h"
#include "api/scim.h"

namespace rowcall::api {
namespace {

constexpr const char* workspace_id = "0";  // As {{workspace.id}} gives it.

// The CLI warns at every command if no `oidc_endpoint` is named.
Response discover(const Call& call) {
  return Json{{"workspace_id", workspace_id}, {"oidc_endpoint", call.base_url() + "/oidc"}};
}

Response refuse_oauth(const Call& /*call*/) { throw not_implemented("OAuth for clients; give them a token"); }

Response current_user(const Call& call) {
  Json json = principal_json(*call.actor.team, call.actor.team->all().at(call.actor.id));
  json["userName"] = call.actor.name();  // A service principal has one here too.
  Response response = json;
  response.headers.emplace_back("X-Databricks-Org-Id", workspace_id);
  return response;
}

Response current_metastore(const Call& /*call*/) {
  return Json{{"workspace_id", parse_integer(workspace_id).value()},
              {"metastore_id", "rowcall"},
              {"default_catalog_name", "workspace"}};
}

Response show_session(const Call& call) {
  return Json{{"user_name", call.actor.name()},
              {"read_only", call.credential.access != Access::full},
              {"is_admin", call.actor.is_admin()}};
}

Response begin_session(const Call& call) {
  Response response = show_session(call);
  response.headers.emplace_back("Set-Cookie", sign_in(call));
  return response;
}

Response end_session(const Call& call) {
  Response response = done();
  response.headers.emplace_back("Set-Cookie", sign_out(call));
  return response;
}

}  // namespace

Routes identity_routes() {
  return {{"GET", "/.well-known/databricks-config", Access::open, discover},
          {"GET", "/oidc/.well-known/oauth-authorization-server", Access::open, refuse_oauth},
          {"GET", "/api/2.0/preview/scim/v2/Me", Access::read, current_user},
          {"GET", "/api/2.1/unity-catalog/current-metastore-assignment", Access::read, current_metastore},
          {"GET", own("/session"), Access::read, show_session},
          {"POST", own("/session"), Access::read, begin_session},
          {"DELETE", own("/session"), Access::read, end_session}};
}

}  // namespace rowcall::api
