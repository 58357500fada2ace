#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/exchange.h"
#include "api/input.h"
#include "api/site.h"

namespace rowcall::api {

// What a route needs of its caller, and what a token grants.
enum class Access { open, read, full };

// What a request's token or cookie stands for.
struct Credential {
  Access access = Access::open;
  Actor actor{0};  // Nobody, on an open route.
  std::string token_hash;
  std::optional<Millis> end_time;
};

// One admitted request.
struct Call {
  Site& site;
  const Request& request;
  Input input;
  TextMap path;  // The pattern's {names}.
  const Credential& credential;
  const Actor& actor = credential.actor;

  std::string name_of(PrincipalId id) const { return actor.team->name_of(id); }
  // Throws UsageError PERMISSION_DENIED. It takes a reader.
  void require(const service::Guarded& object, service::Permission needed) const;
  // For what has succeeded.
  void audit(std::string action, std::string object, std::string details = "") const;
  std::int64_t path_id(const std::string& name) const;
  // The server's address as this client reaches it.
  std::string base_url() const;
};

struct Route {
  std::string_view method;
  std::string pattern;  // {name} takes one segment, and a last {name...} all that are left.
  Access access;
  Response (*handle)(const Call&);
  bool takes_bytes = false;  // The body is not JSON.
};
using Routes = std::vector<Route>;

inline constexpr std::string_view own_prefix = "/api/rowcall/1";
inline std::string own(std::string_view path) { return std::string(own_prefix).append(path); }

// Each of these is a file. Of two patterns that match, the earlier wins.
Routes identity_routes();
Routes sign_in_routes();
Routes principal_routes();
Routes token_routes();
Routes permission_routes();
Routes grant_routes();
Routes job_routes();
Routes run_routes();
Routes query_routes();
Routes statement_routes();
Routes warehouse_routes();
Routes catalog_routes();
Routes workspace_routes();
Routes volume_routes();
Routes dbfs_routes();
Routes secret_routes();
Routes loop_routes();
Routes preview_routes();
Routes notebook_routes();
Routes operation_routes();
Routes overview_routes();
Routes table_routes();
Routes editor_routes();
Routes export_routes();
Routes page_routes();

const Routes& all_routes();
// The values of the pattern's names, if it matches.
std::optional<TextMap> match(std::string_view pattern, std::string_view path);

}  // namespace rowcall::api
