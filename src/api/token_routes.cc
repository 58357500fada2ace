// Tokens: the caller's own, and for administrators everyone's.
#include <algorithm>

#include <fmt/format.h>

#include "api/routes.h"
#include "base/secrecy.h"

namespace rowcall::api {
namespace {

using service::TokenRecord;

constexpr std::int64_t year_seconds = std::int64_t{365} * 24 * 60 * 60;

Json token_json(const Call& call, const TokenRecord& token) {
  return {{"token_id", token.name},
          {"creation_time", token.create_time},
          {"expiry_time", token.end_time.value_or(-1)},
          {"comment", token.comment},
          {"owner_id", token.principal},
          {"created_by_id", token.principal},
          {"created_by_username", call.name_of(token.principal)},
          {"read_only", token.is_read_only}};
}

std::vector<TokenRecord> tokens_of(const Call& call, std::optional<PrincipalId> principal) {
  std::vector<TokenRecord> tokens;
  call.site.readers.read([&](const service::Reading& reading) { tokens = service::stored_tokens(reading); });
  if (principal) std::erase_if(tokens, [&](const TokenRecord& token) { return token.principal != *principal; });
  return tokens;
}

Json list_json(const Call& call, std::optional<PrincipalId> principal) {
  Json list = Json::array();
  for (const TokenRecord& token : tokens_of(call, principal)) list.push_back(token_json(call, token));
  return {{"token_infos", std::move(list)}};
}

// Never after that of the token which asks, or an end could be put off for ever.
std::optional<Millis> end_time_of(const Call& call, std::optional<std::int64_t> default_seconds) {
  const Input given = call.input["lifetime_seconds"];
  const std::optional<Millis> latest = call.credential.end_time;
  if (!given && !default_seconds) return latest;
  const Millis wanted = now_ms() + (1000 * (given ? given.integer(1, 100 * year_seconds) : *default_seconds));
  if (!latest || wanted <= *latest) return wanted;
  if (given) throw Refusal(403, permission_denied, "a token cannot make one that outlasts it");
  return latest;
}

Response create_for(const Call& call, PrincipalId principal, std::optional<std::int64_t> default_seconds) {
  constexpr std::size_t tokens_max = 600;  // Each request is held against every token.
  constexpr std::size_t comment_characters_max = 1000;
  TokenRecord token{.name = random_hex(16),
                    .is_read_only = call.input["read_only"].flag(),
                    .principal = principal,
                    .end_time = end_time_of(call, default_seconds),
                    .comment = call.input["comment"].text_or("")};
  if (first_characters(token.comment, comment_characters_max) != token.comment)
    throw call.input["comment"].refuse("is longer than 1,000 characters");
  if (tokens_of(call, principal).size() >= tokens_max)
    throw invalid(fmt::format("'{}' has {} tokens, which is the limit", call.name_of(principal), tokens_max));
  const std::string value = call.site.service.tokens().create(call.actor, token);
  return Json{{"token_value", value}, {"token_info", token_json(call, token)}};
}

Response create_own(const Call& call) { return create_for(call, call.actor.id, 2 * year_seconds); }

Response create_for_service(const Call& call) {
  const Principal& principal = call.actor.team->existing(call.input["application_id"].text());
  if (principal.kind != Principal::Kind::service)
    throw call.input["application_id"].refuse("is not a service principal's");
  return create_for(call, principal.id, 2 * year_seconds);
}

Response create_for_anyone(const Call& call) {
  const Principal& principal = call.actor.team->existing(call.input["user_name"].text());
  if (principal.kind == Principal::Kind::group)
    throw call.input["user_name"].refuse("is a group, which can have no token");
  return create_for(call, principal.id, std::nullopt);
}

Response list_own(const Call& call) { return list_json(call, call.actor.id); }

Response list_all(const Call& call) {
  const Input name = call.input["created_by_username"];
  return list_json(call,
                   name ? call.actor.team->existing(name.text()).id : call.input["created_by_id"].maybe_integer());
}

Response get_any(const Call& call) {
  for (const TokenRecord& token : tokens_of(call, std::nullopt)) {
    if (token.name == call.path.at("id")) return Json{{"token_info", token_json(call, token)}};
  }
  throw not_found(fmt::format("there is no token '{}'", call.path.at("id")));
}

Response revoke(const Call& call) {
  call.site.service.tokens().revoke(call.actor,
                                    call.path.contains("id") ? call.path.at("id") : call.input["token_id"].text());
  return done();
}

}  // namespace

Routes token_routes() {
  const std::string managed = "/api/2.0/token-management";
  return {{"POST", "/api/2.0/token/create", Access::full, create_own},
          {"GET", "/api/2.0/token/list", Access::read, list_own},
          {"POST", "/api/2.0/token/delete", Access::full, revoke},
          {"POST", managed + "/on-behalf-of/tokens", Access::full, create_for_service},
          {"GET", managed + "/tokens", Access::read, list_all},
          {"GET", managed + "/tokens/{id}", Access::read, get_any},
          {"DELETE", managed + "/tokens/{id}", Access::full, revoke},
          {"POST", own("/tokens"), Access::full, create_for_anyone}};
}

}  // namespace rowcall::api
