#pragma once

#include <string>

#include "api/routes.h"

// Who is asking, and whether their token will do. What each principal may ask for is in permits.h.
namespace rowcall::api {

bool is_loopback(const std::string& host);
// Refuses a Host that could be another site's name for this machine, and a request made by another site's page.
void check_source(const Settings& settings, const Request& request);
// Throws Refusal unless the request has the token or cookie of an active principal.
Credential identify(Site& site, const Request& request);
// Throws Refusal unless the credential grants what is needed.
void check_credential(const Credential& credential, const Request& request, Access needed);

// These give the Set-Cookie header's value.
std::string sign_in(const Call& call);
std::string sign_out(const Call& call);

// Empty if there is none.
std::string cookie_named(const Request& request, const std::string& name);
// For a Set-Cookie header.
std::string session_cookie(const Site& site, const std::string& value, Millis seconds, bool is_secure);

// A Host header's parts. An IPv6 address keeps its brackets.
std::pair<std::string_view, std::optional<std::int64_t>> host_and_port(std::string_view authority);

}  // namespace rowcall::api
