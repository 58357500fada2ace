// Discovery, the current user, and a browser's session.
#include "api/access.h"
#include "api/scim.h"

namespace rowcall::api {
namespace {

constexpr const char* workspace_id = "0";  // As {{workspace.id}} gives it.

Response discover(const Call& /*call*/) { return Json{{"workspace_id", workspace_id}}; }

Response current_user(const Call& call) {
  Json json = principal_json(*call.actor.team, call.actor.team->all().at(call.actor.id));
  json["userName"] = call.actor.name();  // A service principal has one here too.
  Response response = json;
  response.headers.emplace_back("X-Databricks-Org-Id", workspace_id);
  return response;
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
          {"GET", "/api/2.0/preview/scim/v2/Me", Access::read, current_user},
          {"GET", own("/session"), Access::read, show_session},
          {"POST", own("/session"), Access::read, begin_session},
          {"DELETE", own("/session"), Access::read, end_session}};
}

}  // namespace rowcall::api
