#pragma once

#include <stop_token>

#include "api/request_counts.h"
#include "api/search_cache.h"
#include "api/settings.h"
#include "api/statements.h"
#include "service/service.h"

namespace rowcall::api {

// What the routes share.
class Site {
 public:
  Site(service::Service& service, Settings settings, service::Runs::Caller caller);

  service::JobFinder finder() const { return service::JobFinder(service.home()); }

  service::Service& service;
  const Settings settings;
  const service::Runs::Caller caller;  // Of every run that the server starts.
  const std::string user_name;
  std::stop_source stopping;
  service::Readers readers;
  Statements statements;
  SearchCache searches;
  RequestCounts requests;
};

}  // namespace rowcall::api
