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

std::string add_token(store::Store& store, const std::string& name, bool is_read_only) {
  if (trim(name).empty() || printable(name) != name)
    throw UsageError("INVALID_USAGE", "a token needs a printable name");
  if (exists(store, name)) {
    throw UsageError("ALREADY_EXISTS", fmt::format("there is a token '{}' already", name), {},
                     "revoke it first, or choose another name");
  }
  std::string token = "rowcall_" + random_hex(32);
  store.add_token({name, sha256_hex(token), is_read_only, now_ms()});
  return token;
}

}  // namespace

std::string Tokens::create(const std::string& name, bool is_read_only) {
  std::string token;
  owner_.write([&](store::Store& store) { token = add_token(store, name, is_read_only); });
  return token;
}

std::optional<std::string> Tokens::create_first() {
  std::optional<std::string> token;
  owner_.write([&](store::Store& store) {
    if (store.tokens().empty()) token = add_token(store, "first", false);
  });
  return token;
}

void Tokens::revoke(const std::string& name) {
  owner_.write([&](store::Store& store) {
    if (!exists(store, name))
      throw UsageError("TOKEN_NOT_FOUND", fmt::format("there is no token '{}'", name), {}, "see `rowcall tokens list`");
    store.delete_token(name);
  });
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
