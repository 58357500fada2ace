#include "service/access/tokens.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

bool exists(store::Store& store, const std::string& name) {
  return std::ranges::count(store.tokens(), name, &store::TokenRecord::name) > 0;
}

std::string add_token(store::Store& store, const Actor& by, TokenRecord& wanted) {
  const std::string& name = wanted.name;
  if (wanted.principal != by.id && !by.is_admin()) throw only_for_admins("create a token for someone else");
  const Principal* holder = by.team->find(wanted.principal);
  if (holder == nullptr || holder->kind == Principal::Kind::group)
    throw UsageError("INVALID_USAGE", "a token belongs to a user or a service principal");
  if (trim(name).empty() || printable(name) != name)
    throw UsageError("INVALID_USAGE", "a token needs a printable name");
  if (exists(store, name)) {
    throw UsageError("ALREADY_EXISTS", fmt::format("there is a token '{}' already", name), {},
                     "revoke it first, or choose another name");
  }
  std::string token = "rowcall_" + random_hex(32);
  wanted.hash = sha256_hex(token);
  wanted.create_time = now_ms();
  store.add_token(wanted);
  store.add_to_audit({by.id, "token.create", name, "for " + holder->name}, wanted.create_time);
  return token;
}

}  // namespace

std::string Tokens::create(const Actor& by, TokenRecord& wanted) {
  std::string token;
  owner_.write([&](store::Store& store) { token = add_token(store, by, wanted); });
  return token;
}

std::optional<std::string> Tokens::create_first() {
  std::optional<std::string> token;
  owner_.write([&](store::Store& store) {
    TokenRecord first{.name = "first"};
    if (store.tokens().empty()) token = add_token(store, {}, first);
  });
  return token;
}

void Tokens::revoke(const Actor& by, const std::string& name) {
  const auto is_it = [&](const TokenRecord& each) {
    return each.name == name && (by.is_admin() || each.principal == by.id);
  };
  owner_.write([&](store::Store& store) {
    if (std::ranges::none_of(store.tokens(), is_it))
      throw UsageError("TOKEN_NOT_FOUND", fmt::format("there is no token '{}'", name), {}, "see `rowcall tokens list`");
    store.delete_token(name);
    store.add_to_audit({by.id, "token.revoke", name}, now_ms());
  });
}

std::string Tokens::sign_in(PrincipalId user, Millis lifetime_ms) {
  constexpr std::string_view prefix = "sign-in-";
  const Millis now = now_ms();
  const TokenRecord token{
      std::string(prefix) + random_hex(8), random_hex(32), false, now, user, now + lifetime_ms, "A browser's sign-in"};
  owner_.write([&](store::Store& store) {
    for (const TokenRecord& old : store.tokens()) {
      if (old.name.starts_with(prefix) && old.end_time.value_or(now) < now) store.delete_token(old.name);
    }
    store.add_token(token);
    store.add_to_audit({user, "user.sign_in", token.name}, now);
  });
  return open_session(token.hash, lifetime_ms);
}

std::string Tokens::open_session(const std::string& token_hash, Millis lifetime_ms) {
  std::string secret = random_hex(32);
  owner_.write([&](store::Store& store) {
    store.add_browser_session(sha256_hex(secret), token_hash, now_ms(), now_ms() + lifetime_ms);
  });
  return secret;
}

void Tokens::close_session(const std::string& secret) {
  owner_.write([&](store::Store& store) { store.delete_browser_session(sha256_hex(secret)); });
}

std::vector<TokenRecord> stored_tokens(const Reading& reading) { return reading.store.tokens(); }

std::optional<std::string> token_of_session(const Reading& reading, const std::string& secret) {
  return reading.store.token_of_browser_session(sha256_hex(secret), now_ms());
}

}  // namespace rowcall::service
