// A browser's sign-in through the home's OpenID Connect provider.
#include <fmt/format.h>

#include "api/access.h"
#include "api/openid.h"
#include "base/secrecy.h"
#include "bundle/home_settings.h"
#include "service/home/log.h"
#include "tasks/secrets.h"

namespace rowcall::api {
namespace {

constexpr const char* flow_cookie = "rowcall_sign_in";
// The provider is asked again after this, so that it can shut someone out.
constexpr Millis session_seconds = Millis{12} * 60 * 60;

bundle::SignInProvider provider_of(const Call& call) {
  if (auto provider = bundle::sign_in_provider_of(call.site.service.home().folder())) return *std::move(provider);
  throw Error("SIGN_IN_FAILED", "the home's rowcall.yml has no 'sign_in'");
}

// Behind a proxy, only the settings know that browsers use TLS.
std::string public_url(const Call& call) {
  const std::string url = bundle::server_url_of(call.site.service.home().folder());
  return url.empty() ? call.base_url() : url;
}

Response redirect(std::string url) {
  Response response("", "text/plain");
  response.status = 303;
  response.headers.emplace_back("Location", std::move(url));
  return response;
}

// The cause is for the log alone, since anyone can get here.
Response failed(const std::exception& failure) {
  const Problem problem = problem_of(failure);
  service::log(service::Level::warning, "sign_in_failed", {{"error", summarize(problem)}});
  return redirect(is_denial(problem.code) ? "/?sign_in=unknown" : "/?sign_in=failed");
}

Response describe(const Call& call) try {
  return Json{{"has_provider", bundle::sign_in_provider_of(call.site.service.home().folder()).has_value()}};
} catch (const Error&) {
  return Json{{"has_provider", false}};
}

Response start(const Call& call) try {
  const std::string secret = random_hex(32);
  const std::string server = public_url(call);
  Response response = redirect(OpenIdFlow(provider_of(call), server + own("/sign-in/finish"), secret).start_url());
  // Lax, since the browser comes back from another site.
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}={}; Path={}; Max-Age=600; HttpOnly; SameSite=Lax{}", flow_cookie, secret,
                                own("/sign-in"), server.starts_with("https:") ? "; Secure" : ""));
  return response;
} catch (const std::exception& failure) {
  return failed(failure);
}

Response finish(const Call& call) try {
  service::Service& service = call.site.service;
  const bundle::SignInProvider provider = provider_of(call);
  const auto& stored = provider.client_secret;
  const std::string server = public_url(call);
  const std::string name =
      OpenIdFlow(provider, server + own("/sign-in/finish"), cookie_named(call.request, flow_cookie))
          .finish(call.input["state"].text_or(""), call.input["code"].text_or(""),
                  stored ? service.runners().secrets().get(stored->scope, stored->key) : "");
  const TeamPtr team = service.actor().team;
  const Principal* user = team->find(name);
  // The home's owner has the name of an account of this machine, which means nothing to a provider.
  if (user == nullptr || user->is_built_in() || user->kind != Principal::Kind::user || !user->is_active)
    throw Error(permission_denied, fmt::format("'{}' is no active user here", printable(name)));
  Response response = redirect("/");
  response.headers.emplace_back("Set-Cookie",
                                session_cookie(call.site, service.tokens().sign_in(user->id, 1000 * session_seconds),
                                               session_seconds, server.starts_with("https:")));
  return response;
} catch (const std::exception& failure) {
  return failed(failure);
}

}  // namespace

Routes sign_in_routes() {
  return {{"GET", own("/sign-in"), Access::open, describe},
          {"GET", own("/sign-in/start"), Access::open, start},
          {"GET", own("/sign-in/finish"), Access::open, finish}};
}

}  // namespace rowcall::api
