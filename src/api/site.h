#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <semaphore>
#include <stop_token>
#include <vector>

#include "api/request_counts.h"
#include "api/search_cache.h"
#include "api/settings.h"
#include "api/statements.h"
#include "service/service.h"

namespace rowcall::api {

// What the routes share.
class Site {
 public:
  Site(service::Service& service, Settings settings, service::Service::Caller caller);

  // The run store at one moment, which is on disk before anything of it is shown. Calls must not nest.
  void read(const std::function<void(store::Store&)>& work);
  // For what is not shown, and so need not wait for the disk.
  void peek(const std::function<void(store::Store&)>& work);
  service::JobFinder finder() const { return service::JobFinder(service.home()); }

  service::Service& service;
  const Settings settings;
  const service::Service::Caller caller;  // Of every run that the server starts.
  const std::string user_name;
  std::stop_source stopping;
  Statements statements;
  SearchCache searches;
  RequestCounts requests;

 private:
  static constexpr int readers_max = 8;  // Each has a cache of pages.

  std::counting_semaphore<readers_max> free_readers_{readers_max};
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<store::Store>> readers_;
};

}  // namespace rowcall::api
