#include "api/access.h"

#include <algorithm>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/secrecy.h"
#include "tasks/facilities.h"

namespace rowcall::api {
namespace {

constexpr Millis session_seconds = Millis{30} * 24 * 60 * 60;

Refusal denied(std::string message) { return {403, "PERMISSION_DENIED", std::move(message)}; }

Refusal unknown(std::string message) { return {401, "UNAUTHENTICATED", std::move(message)}; }

bool is_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

// Without its port, or the brackets of an IPv6 address.
std::string host_of(std::string_view authority) {
  authority = host_and_port(authority).first;
  if (authority.starts_with('[') && authority.ends_with(']')) authority = authority.substr(1, authority.size() - 2);
  return to_lower(authority);
}

// Browsers send a host's cookies to all of its ports, so two servers on one machine need two names.
std::string cookie_name(const Site& site) { return "rowcall_" + site.service.identity(); }

std::string cookie_of(const Request& request, const Site& site) { return cookie_named(request, cookie_name(site)); }

std::string set_cookie(const Call& call, const std::string& value, Millis seconds) {
  return session_cookie(call.site, value, seconds,
                        call.site.settings.uses_tls() || call.request.header("origin").starts_with("https:"));
}

}  // namespace

std::string cookie_named(const Request& request, const std::string& name) {
  const std::string start = name + "=";
  for (const std::string& cookie : split(request.header("cookie"), ';')) {
    if (trim(cookie).starts_with(start)) return std::string(trim(cookie).substr(start.size()));
  }
  return "";
}

std::string session_cookie(const Site& site, const std::string& value, Millis seconds, bool is_secure) {
  return fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name(site), value, seconds,
                     is_secure ? "; Secure" : "");
}

std::pair<std::string_view, std::optional<std::int64_t>> host_and_port(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_integer(authority.substr(colon + 1));
  return {port ? authority.substr(0, colon) : authority, port};
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_address(host));
}

void check_source(const Settings& settings, const Request& request) {
  const std::string authority = request.header("host");
  const std::string host = host_of(authority);
  const auto is_it = [&](const std::string& name) { return equals_ignoring_case(name, host); };
  if (host != "localhost" && !is_address(host) && !is_it(settings.host) &&
      std::ranges::none_of(settings.host_names, is_it)) {
    throw denied(fmt::format("this server does not answer to the name '{}'; start it with --allow-host to add one",
                             first_characters(host, 100)));
  }
  const std::string origin = request.header("origin");
  if (!origin.empty() && !equals_ignoring_case(origin, "http://" + authority) &&
      !equals_ignoring_case(origin, "https://" + authority)) {
    throw denied("the request comes from another site's page");
  }
}

Credential identify(Site& site, const Request& request) {
  const std::string header = request.header("authorization");
  std::string hash;
  if (to_lower(header).starts_with("bearer ")) hash = sha256_hex(trim(std::string_view(header).substr(7)));
  std::vector<service::TokenRecord> tokens;
  site.readers.peek([&](const service::Reading& reading) {
    tokens = service::stored_tokens(reading);
    if (header.empty()) hash = service::token_of_session(reading, cookie_of(request, site)).value_or("");
  });
  if (!site.settings.token.empty())
    tokens.push_back({.hash = sha256_hex(site.settings.token), .principal = home_owner});
  if (const auto principal = site.service.runners().facilities().tokens.principal_of(hash))
    tokens.push_back({.hash = hash, .principal = *principal});
  const service::TokenRecord* found = nullptr;
  for (const service::TokenRecord& token : tokens) {
    if (equal_in_constant_time(token.hash, hash)) found = &token;
  }
  if (found == nullptr) {
    throw unknown(header.empty() ? "this needs a token, in the header 'Authorization: Bearer TOKEN'"
                                 : "the token is wrong, or has been revoked");
  }
  if (found->end_time && *found->end_time <= now_ms()) throw unknown("the token has expired");
  const Actor actor = site.service.actor(found->principal);
  if (!actor.is_active()) throw unknown("the token's user is no longer active");
  return {found->is_read_only ? Access::read : Access::full, actor, hash, found->end_time};
}

void check_credential(const Credential& credential, const Request& request, Access needed) {
  if (credential.access < needed) throw denied("this needs a full token, and the one given is read-only");
  const bool has_cookie = request.header("authorization").empty();
  if (has_cookie && !request.only_reads() && request.header("origin").empty())
    throw denied("a change that a cookie authorises needs an Origin header");
}

std::string sign_in(const Call& call) {
  return set_cookie(call, call.site.service.tokens().open_session(call.credential.token_hash, 1000 * session_seconds),
                    session_seconds);
}

std::string sign_out(const Call& call) {
  call.site.service.tokens().close_session(cookie_of(call.request, call.site));
  return set_cookie(call, "", 0);
}

}  // namespace rowcall::api
