#include "api/gateway.h"

#include <chrono>

#include <fmt/format.h>

#include "api/access.h"
#include "api/permits.h"
#include "base/passwords.h"
#include "service/home/log.h"

namespace rowcall::api {
namespace {

struct Found {
  const Route* route = nullptr;
  TextMap values;
};

Found find_route(const Request& request) {
  std::string path = request.path;
  if (path.starts_with("/api/2.1/jobs/")) path[7] = '2';  // What both versions have, they have in one shape.
  // A HEAD with no route of its own is a GET whose body is left out.
  for (const std::string_view method : {std::string_view(request.method), std::string_view("GET")}) {
    for (const Route& route : all_routes()) {
      if (auto values = route.method == method ? match(route.pattern, path) : std::nullopt) return {&route, *values};
    }
    if (request.method != "HEAD") break;
  }
  return {};
}

std::string shown(const Request& request) {
  return fmt::format("{} {}", request.method, printable(first_characters(request.path, 200)));
}

bool is_thrift(const Request& request) { return request.path.starts_with("/sql/"); }

bool is_sql(const Request& request) {
  return is_thrift(request) || request.path.starts_with("/api/2.0/sql/statements") ||
         request.path.starts_with("/api/2.0/sql/sessions");
}

// Fills in `credential` as soon as it is known, so that a refusal can be put down to someone.
Response carry_out(Site& site, Request& request, const Found& found, Credential& credential,
                   const std::function<void(Request&)>& read_body) {
  check_source(site.settings, request);
  const Access needed = found.route != nullptr ? found.route->access : Access::read;
  if (needed != Access::open) {
    credential = identify(site, request);
    check_credential(credential, request, needed);
  }
  if (valid_utf8_length(request.path) < request.path.size()) throw invalid("the path is not UTF-8");
  if (found.route == nullptr) {
    const std::string name = shown(request);
    if (request.path.starts_with("/api/") && !request.path.starts_with(own_prefix)) throw not_implemented(name);
    throw Refusal(404, "ENDPOINT_NOT_FOUND", "there is no route " + name);
  }
  if (site.settings.is_for_dbt && !request.only_reads() && !is_sql(request))
    throw not_implemented(shown(request) + " in a dbt_task, nor Python models there");
  if (needed != Access::open) read_body(request);
  const model::Source body("body", found.route->takes_bytes ? "" : std::exchange(request.body, {}));
  const model::Node input = read_input(request, body);
  const Call call{site, request, Input(input), found.values, credential};
  check_permit(*found.route, call);
  Response response = found.route->handle(call);
  // A run's rows and parameters may hold a database's URL. A job's settings stay whole, since they are written back.
  const std::string_view pattern = found.route->pattern;
  if (pattern.find("runs") != std::string_view::npos || pattern.ends_with("/history") || pattern.ends_with("/grid"))
    response.body = without_url_passwords(response.body);
  return response;
}

}  // namespace

Response answer(Site& site, Request request, const std::function<void(Request&)>& read_body) {
  const auto start = std::chrono::steady_clock::now();
  const Found found = find_route(request);
  Response response = done();
  Json entry{{"method", request.method}, {"path", first_characters(request.path, 200)}, {"peer", request.peer}};
  Credential credential;
  try {
    response = carry_out(site, request, found, credential, read_body);
  } catch (const std::exception& failure) {
    response = error_response(failure);
    // Drivers show no body.
    if (is_thrift(request))
      response.headers.emplace_back("X-Thriftserver-Error-Message",
                                    printable(first_characters(problem_of(failure).message, 500)));
    // Other messages may quote the request, which may hold a secret.
    entry["error"] = response.status == 500 ? summarize(problem_of(failure)) : problem_of(failure).code;
    if (response.status == 403 && credential.access != Access::open)
      site.service.audit({credential.actor.id, "request", shown(request), problem_of(failure).message, true});
  }
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const Route unknown{"other", "other"};
  const Route& route = found.route != nullptr ? *found.route : unknown;
  site.requests.add({std::string(route.method), route.pattern, response.status}, seconds);
  // Polling would drown out everything else.
  if (response.status >= 400 || !(request.only_reads() || is_thrift(request))) {
    entry["status"] = response.status;
    entry["duration_ms"] = static_cast<Millis>(seconds * 1000);
    using service::Level;
    service::log(response.status == 500   ? Level::error
                 : response.status >= 400 ? Level::warning
                                          : Level::info,
                 "request", entry);
  }
  return response;
}

}  // namespace rowcall::api
