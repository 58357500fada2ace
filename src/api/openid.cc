#include "api/openid.h"

#include <fmt/format.h>

#include "base/http_library.h"
#include "base/limits.h"
#include "base/secrecy.h"
#include "base/text.h"
#include "sql/values/value.h"

#define JWT_DISABLE_PICOJSON
#include <jwt-cpp/traits/nlohmann-json/traits.h>

namespace rowcall::api {
namespace {

using Traits = jwt::traits::nlohmann_json;

Error failure(std::string_view cause) { return {"SIGN_IN_FAILED", fmt::format("the sign-in failed: {}", cause)}; }

// With a form it is a POST. No redirect is followed.
Json fetch(const std::string& url, const httplib::Headers& headers = {}, const httplib::Params& form = {}) {
  if (!bundle::is_private_url(url)) throw failure(fmt::format("{} has no TLS", printable(url)));
  const std::size_t path_start = std::min(url.find('/', url.find("://") + 3), url.size());
  httplib::Client client(url.substr(0, path_start));
  client.set_connection_timeout(std::chrono::seconds(5));
  client.set_max_timeout(std::chrono::seconds(10));
  client.set_payload_max_length(limits::mebibyte);
  const std::string path = url.substr(path_start);
  const httplib::Result result = form.empty() ? client.Get(path, headers) : client.Post(path, headers, form);
  if (!result) throw failure(fmt::format("{}: {}", url, httplib::to_string(result.error())));
  Json answer = Json::parse(result->body, nullptr, false);
  if (result->status == 200 && answer.is_object()) return answer;
  throw failure(fmt::format("{} answered with status {} {}", url, result->status,
                            answer.is_object() ? to_text(answer.value("error", Json(""))) : ""));
}

std::string form_encoded(const std::string& text) { return httplib::encode_uri_component(text); }

}  // namespace

OpenIdFlow::OpenIdFlow(bundle::SignInProvider provider, std::string return_url, std::string browser_secret)
    : provider_(std::move(provider)), return_url_(std::move(return_url)), secret_(std::move(browser_secret)) {}

std::string OpenIdFlow::derived(std::string_view purpose) const {
  return sha256_hex(fmt::format("{} {}", purpose, secret_));
}

Json OpenIdFlow::discover() const {
  const std::string& issuer = provider_.issuer;
  Json discovery = fetch(issuer + (issuer.ends_with('/') ? "" : "/") + ".well-known/openid-configuration");
  if (discovery.value("issuer", "") != issuer)
    throw failure(fmt::format("the provider calls itself {}", printable(discovery.value("issuer", ""))));
  return discovery;
}

std::string OpenIdFlow::start_url() const {
  using Base64 = jwt::alphabet::base64url;
  const std::string digest = sql::from_hex(sha256_hex(derived("verifier")));
  return httplib::append_query_params(discover().at("authorization_endpoint"),
                                      {{"response_type", "code"},
                                       {"scope", "openid email profile"},
                                       {"client_id", provider_.client_id},
                                       {"redirect_uri", return_url_},
                                       {"state", derived("state")},
                                       {"nonce", derived("nonce")},
                                       {"code_challenge", jwt::base::trim<Base64>(jwt::base::encode<Base64>(digest))},
                                       {"code_challenge_method", "S256"}});
}

Json OpenIdFlow::verified_claims(const Json& discovery, const std::string& id_token) const {
  constexpr std::size_t leeway_seconds = 60;
  const auto token = jwt::decode<Traits>(id_token);
  const Json published = fetch(discovery.at("jwks_uri"));
  for (const Json& key : published.at("keys")) {
    if (key.value("kty", "") != "RSA" || key.value("use", "sig") != "sig" ||
        (token.has_key_id() && key.value("kid", "") != token.get_key_id()))
      continue;
    jwt::verify<jwt::default_clock, Traits>({})
        .allow_algorithm(
            jwt::algorithm::rs256(jwt::helper::create_public_key_from_rsa_components(key.at("n"), key.at("e"))))
        .with_issuer(provider_.issuer)
        .with_audience(provider_.client_id)
        .with_claim("nonce", jwt::basic_claim<Traits>(derived("nonce")))
        .leeway(leeway_seconds)
        .verify(token);
    if (!token.has_expires_at()) throw failure("the ID token never expires");
    return parse_json(token.get_payload());
  }
  throw failure("the provider publishes no RSA key for its ID token");
}

std::string OpenIdFlow::finish(const std::string& state, const std::string& code,
                               const std::string& client_secret) const try {
  if (secret_.empty() || !equal_in_constant_time(state, derived("state")))
    throw failure("this browser did not begin it, or took too long");
  const Json discovery = discover();
  httplib::Headers login;
  if (!client_secret.empty())
    login.insert(
        httplib::make_basic_authentication_header(form_encoded(provider_.client_id), form_encoded(client_secret)));
  const Json tokens = fetch(discovery.at("token_endpoint"), login,
                            {{"grant_type", "authorization_code"},
                             {"client_id", provider_.client_id},
                             {"code", code},
                             {"redirect_uri", return_url_},
                             {"code_verifier", derived("verifier")}});
  Json claims = verified_claims(discovery, tokens.at("id_token"));
  const std::string& name = provider_.user_claim;
  // The standard lets a provider keep the profile out of the ID token.
  if (!claims.contains(name)) {
    Json profile = fetch(discovery.at("userinfo_endpoint"),
                         {httplib::make_bearer_token_authentication_header(tokens.at("access_token"))});
    if (profile.at("sub") != claims.at("sub")) throw failure("the profile is of another user");
    claims = std::move(profile);
  }
  if (!claims.contains(name)) throw failure(fmt::format("the provider gives no claim '{}'", name));
  if (name == "email" && claims["email_verified"] != true && claims["email_verified"] != "true")
    throw failure("the provider has not verified the e-mail address");
  return claims[name];
} catch (const Error&) {
  throw;
} catch (const std::exception& fault) {
  throw failure(fault.what());
}

}  // namespace rowcall::api
