#include "service/access/tokens.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrecy.h"

namespace rowcall::service {
namespace {

bool exists(store::Store& store, const std::string& name) {
  return std::ranges::count(store.tokens(), name, &store::TokenRecord::name) > 0;
}

}  // namespace

std::string create_token(store::Store& store, const std::string& name, bool is_read_only, Millis now) {
  if (trim(name).empty() || printable(name) != name)
    throw UsageError("INVALID_USAGE", "a token needs a printable name");
  if (exists(store, name)) {
    throw UsageError("ALREADY_EXISTS", fmt::format("there is a token '{}' already", name), {},
                     "revoke it first, or choose another name");
  }
  std::string token = "rowcall_" + random_hex(32);
  store.add_token({name, sha256_hex(token), is_read_only, now});
  return token;
}

void revoke_token(store::Store& store, const std::string& name) {
  if (!exists(store, name))
    throw UsageError("TOKEN_NOT_FOUND", fmt::format("there is no token '{}'", name), {}, "see `rowcall tokens list`");
  store.delete_token(name);
}

}  // namespace rowcall::service
