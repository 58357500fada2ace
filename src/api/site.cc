#include "api/site.h"

namespace rowcall::api {

Site::Site(service::Service& service, Settings settings, service::Runs::Caller caller)
    : service(service),
      settings(std::move(settings)),
      caller(std::move(caller)),
      readers(service.home()),
      statements(service),
      cell_sessions(service.home(), service.runners()) {}

}  // namespace rowcall::api
