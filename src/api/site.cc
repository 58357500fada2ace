#include "api/site.h"

#include "base/json.h"

namespace rowcall::api {
namespace {

std::string rights_of(service::Service& service, PrincipalId id) {
  const Actor actor = service.actor(id);
  if (!actor.is_active() || actor.is_admin()) return actor.is_active() ? "all" : "none";
  return to_text(Json::array({actor.team->identities(id), service.runs().permissions_of(actor).workspace_folders(),
                              service.warehouse().volumes_of(id)}));
}

}  // namespace

Site::Site(service::Service& service, Settings settings, service::Runs::Caller caller,
           warehouse::SessionOptions session_options)
    : service(service),
      settings(std::move(settings)),
      caller(std::move(caller)),
      session_options(std::move(session_options)),
      readers(service.home()),
      statements(this->settings.sql_idle_ms),
      cell_sessions(service.home(), service.runners(), [&service](PrincipalId id) { return rights_of(service, id); }) {}

}  // namespace rowcall::api
