#include "api/site.h"

#include "bundle/facts.h"

namespace rowcall::api {

Site::Site(service::Service& service, Settings settings, service::Runs::Caller caller)
    : service(service),
      settings(std::move(settings)),
      caller(std::move(caller)),
      user_name(bundle::user_short_name()),
      readers(service.home()),
      statements(service) {}

}  // namespace rowcall::api
