#pragma once

#include <memory>
#include <string>

#include "api/site.h"

namespace rowcall::api {

// Throws UsageError for settings that would put the machine at risk, or that name no usable certificate.
void check_settings(const Settings& settings);

// Answers HTTP or HTTPS on threads of its own, from construction to destruction.
class HttpServer {
 public:
  // Throws Error if it cannot listen.
  explicit HttpServer(Site& site);
  ~HttpServer();

  const std::string& url() const { return url_; }

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  std::string url_;
};

}  // namespace rowcall::api
