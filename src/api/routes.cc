#include "api/routes.h"

#include <algorithm>

namespace rowcall::api {
namespace {

// Takes "/name" off the front.
std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(1, path.find('/', 1) - 1);
  path.remove_prefix(segment.size() + 1);
  return segment;
}

}  // namespace

void Call::require(const service::Guarded& object, service::Permission needed) const {
  if (actor.is_admin()) return;
  site.readers.peek([&](const service::Reading& reading) { service::require_level(reading, actor, object, needed); });
}

void Call::audit(std::string action, std::string object, std::string details) const {
  site.service.audit({actor.id, std::move(action), std::move(object), std::move(details)});
}

std::int64_t Call::path_id(const std::string& name) const {
  return Input(model::Node::of_text(path.at(name)), name).integer();
}

std::string Call::base_url() const { return (request.uses_tls ? "https://" : "http://") + request.header("host"); }

const Routes& all_routes() {
  static const Routes routes = [] {
    Routes all;
    for (const auto part : {identity_routes,  sign_in_routes, principal_routes, token_routes,    permission_routes,
                            grant_routes,     job_routes,     run_routes,       query_routes,    statement_routes,
                            warehouse_routes, catalog_routes, workspace_routes, volume_routes,   dbfs_routes,
                            secret_routes,    loop_routes,    preview_routes,   notebook_routes, operation_routes,
                            overview_routes,  table_routes,   editor_routes,    export_routes,   page_routes}) {
      std::ranges::move(part(), std::back_inserter(all));
    }
    return all;
  }();
  return routes;
}

std::optional<TextMap> match(std::string_view pattern, std::string_view path) {
  TextMap values;
  while (pattern.starts_with('/') && path.starts_with('/')) {
    const std::string_view wanted = take_segment(pattern);
    if (wanted.ends_with("...}")) {
      values.emplace(wanted.substr(1, wanted.size() - 5), path.substr(1));
      return values;
    }
    const std::string_view segment = take_segment(path);
    if (wanted.starts_with('{') && !segment.empty()) {
      values.emplace(wanted.substr(1, wanted.size() - 2), segment);
    } else if (wanted != segment) {
      return std::nullopt;
    }
  }
  return pattern.empty() && path.empty() ? std::optional(values) : std::nullopt;
}

}  // namespace rowcall::api
