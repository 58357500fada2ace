#pragma once

#include <string>

#include "api/routes.h"

// Who may ask for what.
namespace rowcall::api {

struct Grant {
  Access access = Access::open;
  std::string token_hash;
};

bool is_loopback(const std::string& host);
// Refuses a Host that could be another site's name for this machine, and a request made by another site's page.
void check_source(const Settings& settings, const Request& request);
// Throws Refusal unless the request's token or cookie grants what is needed.
Grant authorize(Site& site, const Request& request, Access needed);

// These give the Set-Cookie header's value.
std::string sign_in(const Call& call);
std::string sign_out(const Call& call);

}  // namespace rowcall::api
